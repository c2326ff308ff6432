<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.quiver</groupId>
    <artifactId>quiver-consumers</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>quiver-consumers-checks</artifactId>
  <description>Runs the consumers on stock Arrow and under the agent, and Quiver as installed</description>

  <dependencies>
    <dependency>
      <groupId>dev.quiver</groupId>
      <artifactId>quiver-fixtures</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <test.maven>${maven.home}/bin/mvn</test.maven>
            <test.repository>${settings.localRepository}</test.repository>
            <test.version>${project.version}</test.version>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
