<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.parquetfileset</groupId>
    <artifactId>nifi-parquet-fileset</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>sandbox-standard-nar</artifactId>
  <packaging>nar</packaging>
  <description>NiFi's standard processors, wrapped as a NAR for the sandbox</description>

  <properties>
    <!-- The coordinates of NiFi's own NAR, which the example flows name. -->
    <narGroup>org.apache.nifi</narGroup>
    <narId>nifi-standard-nar</narId>
    <narVersion>${nifi.version}</narVersion>
    <!-- Generating docs resolves dependencies without the exclusion below. -->
    <skipDocGeneration>true</skipDocGeneration>
  </properties>

  <dependencies>
    <!-- Bouncy Castle's version ranges would send Maven to other repositories. -->
    <dependency>
      <groupId>org.apache.nifi</groupId>
      <artifactId>nifi-standard-processors</artifactId>
      <version>${nifi.version}</version>
      <exclusions>
        <exclusion>
          <groupId>org.bouncycastle</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.nifi</groupId>
      <artifactId>nifi-standard-shared-nar</artifactId>
      <version>${nifi.version}</version>
      <type>nar</type>
    </dependency>
  </dependencies>
</project>
