<configuration>
  <appender name="OUT" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%date %level [%thread] %logger{40} %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="org.apache.nifi.web.server.RequestLog" level="WARN"/>
  <logger name="org.apache.nifi.web.security" level="WARN"/>
  <logger name="org.apache.nifi.web.filter" level="WARN"/>
  <root level="INFO">
    <appender-ref ref="OUT"/>
  </root>
</configuration>
