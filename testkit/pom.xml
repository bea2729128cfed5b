<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.rookery</groupId>
    <artifactId>rookery</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>rookery-testkit</artifactId>
  <description>A real cluster inside a test's JVM, and a JUnit 5 extension.</description>

  <dependencies>
    <dependency>
      <groupId>io.rookery</groupId>
      <artifactId>rookery-broker-core</artifactId>
      <version>${project.version}</version>
      <!-- The S3 client would add 10 MB. A test can tier to a folder. -->
      <exclusions>
        <exclusion>
          <groupId>software.amazon.awssdk</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <!-- Native code binds these two to their package names, so they stay in the published pom. -->
      <groupId>com.github.luben</groupId>
      <artifactId>zstd-jni</artifactId>
    </dependency>
    <dependency>
      <groupId>org.xerial.snappy</groupId>
      <artifactId>snappy-java</artifactId>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <!-- LeakTest looks for leftover folders, and must not see those of another build. -->
            <java.io.tmpdir>${project.build.directory}</java.io.tmpdir>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- Otherwise a second build would shade the shaded jar. -->
          <forceCreation>true</forceCreation>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.2</version>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <artifactSet>
                <excludes>
                  <exclude>com.github.luben:zstd-jni</exclude>
                  <exclude>org.xerial.snappy:snappy-java</exclude>
                  <exclude>org.slf4j:slf4j-api</exclude>
                  <exclude>org.jspecify:jspecify</exclude>
                </excludes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <!-- These would speak for the user's own copies of the libraries. -->
                    <exclude>module-info.class</exclude>
                    <exclude>META-INF/DEPENDENCIES</exclude>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>META-INF/io.netty.versions.properties</exclude>
                    <exclude>META-INF/maven/**</exclude>
                    <exclude>META-INF/native-image/**</exclude>
                    <exclude>META-INF/proguard/**</exclude>
                    <exclude>%regex[META-INF/services/(?!io[.]rookery[.]).*]</exclude>
                    <exclude>META-INF/versions/**</exclude>
                    <!-- Copies of the Apache License, which is added once below. -->
                    <exclude>META-INF/LICENSE</exclude>
                    <exclude>META-INF/LICENSE.txt</exclude>
                    <!-- Annotations that only compilers read. -->
                    <exclude>javax/annotation/**</exclude>
                    <exclude>org/apache/yetus/**</exclude>
                    <exclude>org/checkerframework/**</exclude>
                    <!-- Without its native libraries, LZ4 uses its Java implementation. -->
                    <exclude>net/jpountz/util/*/*/*</exclude>
                  </excludes>
                </filter>
              </filters>
              <relocations>
                <relocation>
                  <pattern>com.codahale</pattern>
                  <shadedPattern>io.rookery.testkit.shaded.com.codahale</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.fasterxml</pattern>
                  <shadedPattern>io.rookery.testkit.shaded.com.fasterxml</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.google</pattern>
                  <shadedPattern>io.rookery.testkit.shaded.com.google</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>io.netty</pattern>
                  <shadedPattern>io.rookery.testkit.shaded.io.netty</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>io.opentelemetry</pattern>
                  <shadedPattern>io.rookery.testkit.shaded.io.opentelemetry</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>io.prometheus</pattern>
                  <shadedPattern>io.rookery.testkit.shaded.io.prometheus</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>net.jpountz</pattern>
                  <shadedPattern>io.rookery.testkit.shaded.net.jpountz</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.commons.io</pattern>
                  <shadedPattern>io.rookery.testkit.shaded.org.apache.commons.io</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.curator</pattern>
                  <shadedPattern>io.rookery.testkit.shaded.org.apache.curator</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.jute</pattern>
                  <shadedPattern>io.rookery.testkit.shaded.org.apache.jute</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.zookeeper</pattern>
                  <shadedPattern>io.rookery.testkit.shaded.org.apache.zookeeper</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.jose4j</pattern>
                  <shadedPattern>io.rookery.testkit.shaded.org.jose4j</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.pcollections</pattern>
                  <shadedPattern>io.rookery.testkit.shaded.org.pcollections</shadedPattern>
                </relocation>
                <relocation>
                  <!-- Netty looks for its native library under the prefix of its package. -->
                  <pattern>META-INF/native/libnetty</pattern>
                  <shadedPattern>META-INF/native/libio_rookery_testkit_shaded_netty</shadedPattern>
                  <rawString>true</rawString>
                </relocation>
                <relocation>
                  <!-- An application's web server would serve whatever lies in this folder. -->
                  <pattern>META-INF/resources/webjars/</pattern>
                  <shadedPattern>io/rookery/testkit/shaded/webjars/</shadedPattern>
                  <rawString>true</rawString>
                </relocation>
              </relocations>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ApacheNoticeResourceTransformer">
                  <projectName>Rookery test kit</projectName>
                  <addHeader>false</addHeader>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>META-INF/LICENSE</resource>
                  <file>${project.basedir}/../LICENSE</file>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>META-INF/licenses/README.md</resource>
                  <file>${project.basedir}/../distribution/src/licenses/README.md</file>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>META-INF/licenses/BSD-3-Clause.txt</resource>
                  <file>${project.basedir}/../distribution/src/licenses/BSD-3-Clause.txt</file>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Builds the example against the jar and the pom as they are published, in a repository under target. -->
      <id>example</id>
      <activation>
        <property>
          <name>!skipTests</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-invoker-plugin</artifactId>
            <version>3.9.1</version>
            <configuration>
              <skipInstallation>${skipITs}</skipInstallation>
              <skipInvocation>${skipITs}</skipInvocation>
              <projectsDirectory>examples</projectsDirectory>
              <cloneProjectsTo>${project.build.directory}/examples</cloneProjectsTo>
              <localRepositoryPath>${project.build.directory}/repository</localRepositoryPath>
              <settingsFile>src/test/invoker-settings.xml</settingsFile>
              <mergeUserSettings>true</mergeUserSettings>
              <streamLogsOnFailures>true</streamLogsOnFailures>
              <goals>
                <goal>test</goal>
              </goals>
              <properties>
                <rookery.version>${project.version}</rookery.version>
              </properties>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>install</goal>
                  <goal>run</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
