<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.rookery</groupId>
    <artifactId>rookery</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>rookery-distribution</artifactId>
  <packaging>pom</packaging>
  <description>The tarball.</description>

  <dependencies>
    <dependency>
      <groupId>io.rookery</groupId>
      <artifactId>rookery-admin-cli</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <finalName>rookery-${project.version}</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <version>3.7.1</version>
        <configuration>
          <descriptors>
            <descriptor>src/tarball.xml</descriptor>
          </descriptors>
          <appendAssemblyId>false</appendAssemblyId>
          <tarLongFileMode>posix</tarLongFileMode>
          <!-- Unpacked by root, the files would otherwise belong to whoever has the builder's number. -->
          <overrideUid>0</overrideUid>
          <overrideGid>0</overrideGid>
          <overrideUserName>root</overrideUserName>
          <overrideGroupName>root</overrideGroupName>
        </configuration>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
