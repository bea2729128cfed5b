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

  <artifactId>rookery-console</artifactId>
  <description>HTTP routes for health and metrics, the web console, and JMX.</description>

  <dependencies>
    <dependency>
      <groupId>io.rookery</groupId>
      <artifactId>rookery-security</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.rookery</groupId>
      <artifactId>rookery-controller</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.rookery</groupId>
      <artifactId>rookery-replication</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.prometheus</groupId>
      <artifactId>prometheus-metrics-exposition-textformats</artifactId>
      <version>${prometheus.version}</version>
    </dependency>
    <dependency>
      <groupId>io.prometheus</groupId>
      <artifactId>prometheus-metrics-instrumentation-jvm</artifactId>
      <version>${prometheus.version}</version>
    </dependency>
    <dependency>
      <!-- PageFiles names the versions of these two. -->
      <groupId>org.webjars.npm</groupId>
      <artifactId>preact</artifactId>
      <version>10.26.4</version>
    </dependency>
    <dependency>
      <groupId>org.webjars.npm</groupId>
      <artifactId>uplot</artifactId>
      <version>1.6.30</version>
    </dependency>
    <dependency>
      <groupId>io.dropwizard.metrics</groupId>
      <artifactId>metrics-core</artifactId>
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
      <artifactId>rookery-settings</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
