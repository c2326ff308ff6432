<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.quiver</groupId>
    <artifactId>quiver-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>quiver-consumers</artifactId>
  <packaging>pom</packaging>
  <description>Real Arrow programs that know nothing of Quiver, and the checks that run them under it</description>

  <!-- Flight, Spark and Iceberg want different versions of Arrow, Netty and Jackson, so each has its own module. -->
  <modules>
    <module>flight</module>
    <module>spark</module>
    <module>iceberg</module>
    <module>checks</module>
  </modules>

  <properties>
    <module.name>quiver.consumers</module.name>
    <maven.source.skip>true</maven.source.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <executions>
            <execution>
              <phase>package</phase>
              <goals>
                <goal>copy-dependencies</goal>
              </goals>
              <configuration>
                <includeScope>runtime</includeScope>
                <!-- Spark's workers look for "jars" under SPARK_HOME. -->
                <outputDirectory>${project.build.directory}/jars</outputDirectory>
              </configuration>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
