<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.parquetfileset</groupId>
    <artifactId>nifi-parquet-fileset</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>nifi-parquet-fileset-nar</artifactId>
  <packaging>nar</packaging>
  <description>The one file to put in NiFi's extensions folder</description>

  <dependencies>
    <dependency>
      <groupId>io.parquetfileset</groupId>
      <artifactId>nifi-parquet-fileset-processors</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.nifi</groupId>
      <artifactId>nifi-standard-services-api-nar</artifactId>
      <version>${nifi.version}</version>
      <type>nar</type>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>..</directory>
        <targetPath>META-INF</targetPath>
        <includes>
          <include>LICENSE</include>
          <include>NOTICE</include>
        </includes>
      </resource>
    </resources>
  </build>
</project>
