<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.quiver</groupId>
    <artifactId>quiver-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>quiver-pools</artifactId>
  <description>The allocators: Arena, Guard, Direct, Mmap, NettyPooled and NettyAdaptive</description>

  <properties>
    <module.name>quiver.pools</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.quiver</groupId>
      <artifactId>quiver-core</artifactId>
    </dependency>
    <!-- It comes with the core, one level deeper, where Maven prefers a user's version to it. -->
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-buffer</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>dev.quiver</groupId>
      <artifactId>quiver-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-memory-netty</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-memory-unsafe</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm-commons</artifactId>
      <version>${asm.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.quiver</groupId>
      <artifactId>quiver-fixtures</artifactId>
    </dependency>
  </dependencies>
</project>
