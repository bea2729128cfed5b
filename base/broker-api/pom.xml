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

  <artifactId>rookery-broker-api</artifactId>
  <description>What a feature sees of the broker, and gives to it.</description>

  <dependencies>
    <dependency>
      <groupId>io.rookery</groupId>
      <artifactId>rookery-settings</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.rookery</groupId>
      <artifactId>rookery-network</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.rookery</groupId>
      <artifactId>rookery-zk-registry</artifactId>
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
      <groupId>com.google.re2j</groupId>
      <artifactId>re2j</artifactId>
      <version>1.8</version>
    </dependency>
    <dependency>
      <groupId>org.pcollections</groupId>
      <artifactId>pcollections</artifactId>
      <version>4.0.2</version>
    </dependency>
  </dependencies>
</project>
