<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.rookery</groupId>
    <artifactId>rookery</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>rookery-tracing</artifactId>
  <description>The trace of a record, and the audit of a topic.</description>

  <dependencies>
    <dependency>
      <groupId>io.rookery</groupId>
      <artifactId>rookery-broker-api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.rookery</groupId>
      <artifactId>rookery-replication</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.rookery</groupId>
      <artifactId>rookery-queues</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.rookery</groupId>
      <artifactId>rookery-routing</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.rookery</groupId>
      <artifactId>rookery-selector</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.rookery</groupId>
      <artifactId>rookery-runtime</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.rookery</groupId>
      <artifactId>rookery-protocol</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
