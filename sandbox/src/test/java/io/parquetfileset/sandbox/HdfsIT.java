package io.parquetfileset.sandbox;

import static io.parquetfileset.testing.Flow.json;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.services.KerberosStorageCredentials;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedAction;
import java.security.PrivilegedExceptionAction;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import javax.security.auth.Subject;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.LoginException;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.kerberos.KerberosUserService;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.security.krb.KerberosUser;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Kerberos and impersonation. Kerberos is used before simple HDFS is. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class HdfsIT {
    private static final String ROWS = IntStream.range(0, 40)
            .mapToObj(i -> json("{'v':" + i + ",'k':" + i + "}"))
            .collect(joining());
    private static Servers servers;
    private static Servers.Hdfs secure;

    @BeforeAll
    static void start() throws IOException {
        servers = new Servers(Checks.work("hdfs"));
        secure = servers.hdfs(true);
        System.setProperty("java.security.krb5.conf", secure.krb5().toString());
    }

    @AfterAll
    static void stop() {
        servers.close();
    }

    private static Flow kerberos(Flow flow) {
        return flow.service("Storage Credentials", new KerberosStorageCredentials(), secure.credentials());
    }

    @Test
    @Order(1)
    void impersonationHoldsOnEveryThreadAndTheTicketIsRenewed() throws InterruptedException {
        String folder = secure.url() + "/private/set";
        kerberos(Flow.writer(folder, "Partition By", "k", "Impersonated User", "analyst"))
                .run(ROWS)
                .succeeded();
        Flow reader = kerberos(Flow.reader(folder, "Impersonated User", "${user}"));
        assertThat(reader.run(Map.of("user", "guest")).error()).contains("Permission denied", "guest");
        assertThat(reader.run(Map.of("user", "hdfs")).error()).contains("not allowed to impersonate hdfs");
        assertThat(reader.run().error()).contains("came out empty");
        // The ticket of that login has expired by then, and this user needs a new connection.
        Thread.sleep(Duration.ofSeconds(11));
        assertThat(reader.run(Map.of("user", "analyst")).succeeded().lines()).hasSize(40);
        assertThat(Flow.reader(folder).run().error()).containsIgnoringCase("authenticate");
    }

    @Test
    @Order(2)
    void aSimpleClusterWorksBesideItAndAnUnreadableFileIsAFailure() throws IOException {
        Servers.Hdfs simple = servers.hdfs(false);
        Flow.writer(simple.url() + "/set", "Partition By", "k", "File", "f", "Impersonated User", "analyst")
                .run(ROWS)
                .succeeded();
        Rest.send(HttpRequest.newBuilder(URI.create(simple.webUrl().replace("webhdfs", "http")
                                + "/webhdfs/v1/set/k=7/f?op=SETPERMISSION&permission=600&user.name=analyst"))
                        .PUT(HttpRequest.BodyPublishers.noBody()))
                .close();
        Flow guest =
                Flow.reader(simple.url() + "/set", "Impersonated User", "guest").run();
        assertThat(guest.error()).contains("k=7/f", "Permission denied");
        assertThat(guest.all("incomplete")).hasSize(1);
        // A Kerberos login must not settle for a server that proves nothing.
        assertThat(kerberos(Flow.reader(simple.url() + "/set")).run().error()).contains("SIMPLE");
    }

    @Test
    @Order(3)
    void anHaNameServiceComesFromTheXmlFiles(@TempDir Path folder) throws IOException {
        Map<String, String> settings = Map.of(
                "dfs.nameservices",
                "pair",
                "dfs.ha.namenodes.pair",
                "a,b",
                "dfs.namenode.rpc-address.pair.a",
                "localhost:" + Project.freePort(),
                "dfs.namenode.rpc-address.pair.b",
                secure.url().substring("hdfs://".length()),
                "dfs.client.failover.proxy.provider.pair",
                "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider");
        Path xml = Files.writeString(
                folder.resolve("hdfs-site.xml"),
                settings.entrySet().stream()
                        .map(each -> "<property><name>%s</name><value>%s</value></property>"
                                .formatted(each.getKey(), each.getValue()))
                        .collect(joining("", "<configuration>", "</configuration>")));
        assertThat(kerberos(Flow.reader(
                                "hdfs://pair/private/set",
                                "Impersonated User",
                                "analyst",
                                "Hadoop Configuration Resources",
                                xml.toString()))
                        .run()
                        .succeeded()
                        .lines())
                .hasSize(40);
    }

    @Test
    @Order(4)
    void aKerberosUserServiceCanLogIn() throws InitializationException {
        Flow flow = Flow.reader(secure.url() + "/private/set", "Impersonated User", "analyst");
        KeytabUsers users = new KeytabUsers();
        flow.runner.addControllerService("users", users);
        flow.runner.enableControllerService(users);
        assertThat(flow.service(
                                "Storage Credentials",
                                new KerberosStorageCredentials(),
                                "Kerberos User Service",
                                "users")
                        .run()
                        .succeeded()
                        .lines())
                .hasSize(40);
    }

    @Test
    @Order(5)
    void aWrongLoginSaysSo() {
        Map<String, String> wrong = new HashMap<>(secure.credentials());
        wrong.put("Client Principal", "nobody@SANDBOX.TEST");
        assertThat(Flow.reader(secure.url())
                        .service("Storage Credentials", new KerberosStorageCredentials(), wrong)
                        .run()
                        .error())
                .contains("failure to login", "nobody@SANDBOX.TEST");
    }

    /** Stands in for NiFi's KerberosKeytabUserService, and logs in with the JDK's module as that does. */
    public static final class KeytabUsers extends AbstractControllerService implements KerberosUserService {
        @Override
        public KerberosUser createKerberosUser() {
            Subject subject = new Subject();
            return new KerberosUser() {
                @Override
                public void login() {
                    com.sun.security.auth.module.Krb5LoginModule module =
                            new com.sun.security.auth.module.Krb5LoginModule();
                    module.initialize(
                            subject,
                            null,
                            new HashMap<>(),
                            getConfigurationEntry().getOptions());
                    try {
                        module.login();
                        module.commit();
                    } catch (LoginException e) {
                        throw new IllegalStateException(e);
                    }
                }

                @Override
                public void logout() {
                    subject.getPrivateCredentials().clear();
                }

                @Override
                public <T> T doAs(PrivilegedAction<T> action) {
                    return Subject.callAs(subject, action::run);
                }

                @Override
                public <T> T doAs(PrivilegedExceptionAction<T> action) {
                    return Subject.callAs(subject, action::run);
                }

                @Override
                public boolean checkTGTAndRelogin() {
                    return false;
                }

                @Override
                public boolean isLoggedIn() {
                    return !subject.getPrincipals().isEmpty();
                }

                @Override
                public String getPrincipal() {
                    return "nifi@SANDBOX.TEST";
                }

                @Override
                public AppConfigurationEntry getConfigurationEntry() {
                    return new AppConfigurationEntry(
                            "Krb5LoginModule",
                            AppConfigurationEntry.LoginModuleControlFlag.REQUIRED,
                            Map.of(
                                    "principal",
                                    getPrincipal(),
                                    "useKeyTab",
                                    "true",
                                    "keyTab",
                                    secure.keytab().toString(),
                                    "storeKey",
                                    "true",
                                    "doNotPrompt",
                                    "true"));
                }
            };
        }
    }
}
