<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.quiver</groupId>
    <artifactId>quiver-consumers</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>quiver-consumers-spark</artifactId>
  <description>A Spark job that converts rows to Arrow batches and back on separate executors</description>

  <properties>
    <!-- The versions that this Spark ships. -->
    <arrow.version>19.0.0</arrow.version>
    <netty.version>4.2.13.Final</netty.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <version>4.3.0</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
