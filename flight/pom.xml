<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.quiver</groupId>
    <artifactId>quiver-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>quiver-flight</artifactId>
  <description>The fast path for Arrow Flight, and a Netty allocator on Arrow's memory</description>

  <properties>
    <module.name>quiver.flight</module.name>
  </properties>

  <dependencies>
    <!-- The program's own, so that this jar changes no version of Arrow, gRPC or Netty. -->
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>flight-core</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-codec-http2</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.quiver</groupId>
      <artifactId>quiver-allocators</artifactId>
    </dependency>
  </dependencies>
</project>
