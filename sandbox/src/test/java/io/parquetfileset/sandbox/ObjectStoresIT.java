package io.parquetfileset.sandbox;

import static io.parquetfileset.testing.Flow.json;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parquetfileset.services.AzureBlobCredentials;
import io.parquetfileset.services.AzureDataLakeCredentials;
import io.parquetfileset.services.S3StorageCredentials;
import io.parquetfileset.storage.Access;
import io.parquetfileset.storage.Credentials;
import io.parquetfileset.storage.S3Options;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.storage.Stores;
import io.parquetfileset.tasks.Workers;
import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** How object stores are used, how they fail, and the token services, which are loopback stand-ins. */
class ObjectStoresIT {
    private static Servers servers;
    private static Relay s3;
    private static Relay azurite;
    private static String azure;
    private static StandIns standIns;

    @BeforeAll
    static void start() throws IOException, GeneralSecurityException {
        Path work = Checks.work("stores");
        servers = new Servers(work);
        s3 = new Relay(servers.s3());
        String[] container = servers.azurite().split(":", -1);
        azurite = new Relay(Integer.parseInt(container[1]));
        azure = container[0] + ":" + azurite.port();
        standIns = new StandIns(work, Duck.write(work.resolve("a.parquet"), "SELECT 1 AS v"));
        withS3(Flow.writer("s3://bucket/set", "Partition By", "k"))
                .run(rows(200))
                .succeeded();
        withKey(Flow.writer("abfs://" + azure + "/set", "Partition By", "k"), Servers.AZURE_KEY)
                .run(rows(30))
                .succeeded();
    }

    private static String rows(int partitions) {
        return IntStream.range(0, partitions)
                .mapToObj(i -> json("{'v':1,'k':" + i + "}"))
                .collect(joining());
    }

    @AfterAll
    static void stop() throws IOException {
        standIns.close();
        azurite.close();
        s3.close();
        servers.close();
    }

    private static Flow withS3(Flow flow, String... changes) {
        Map<String, String> properties = new HashMap<>(Servers.s3Credentials(s3.port()));
        for (int i = 0; i < changes.length; i += 2) {
            properties.put(changes[i], changes[i + 1]);
        }
        return flow.service("Storage Credentials", new S3StorageCredentials(), properties);
    }

    private static Flow withKey(Flow flow, String key) {
        return flow.service(
                "Storage Credentials",
                new AzureBlobCredentials(),
                "Account Name",
                Servers.AZURE_ACCOUNT,
                "Account Key",
                key);
    }

    private static Flow withClient(Flow flow, String secret) {
        return flow.service(
                "Storage Credentials",
                new AzureDataLakeCredentials(),
                "Tenant ID",
                "tenant",
                "Client ID",
                "client",
                "Client Secret",
                secret,
                "Authority Host",
                standIns.url());
    }

    @Test
    void s3TakesAFewListingsAndOneGetForEachSelectedFile() {
        // The folders above are looked at once a minute.
        withS3(Flow.reader("s3://bucket/set", "Row Filter", "k = 1")).run();
        s3.requests();
        assertThat(withS3(Flow.reader("s3://bucket/set", "Row Filter", "k BETWEEN 100 AND 149"))
                        .run()
                        .lines())
                .hasSize(50);
        Map<Boolean, List<String>> listings =
                s3.requests().stream().collect(Collectors.partitioningBy(request -> request.contains("list-type")));
        assertThat(listings.get(true))
                .as("three of the set, and a look for each table format")
                .hasSize(5);
        // The log is looked at before the listing, and after it.
        assertThat(listings.get(false).subList(0, 2)).allMatch(request -> request.matches("HEAD .*/_fileset/log/.*"));
        assertThat(listings.get(false).stream().skip(2)).hasSize(50).allMatch(request -> request.startsWith("GET"));
    }

    @Test
    void azureTakesAFewListingsAndOneGetForEachSelectedFile() {
        withKey(Flow.reader("abfs://" + azure + "/set", "Row Filter", "k = 1"), Servers.AZURE_KEY)
                .run();
        azurite.requests();
        assertThat(withKey(
                                Flow.reader("abfs://" + azure + "/set", "Row Filter", "k BETWEEN 10 AND 24"),
                                Servers.AZURE_KEY)
                        .run()
                        .lines())
                .hasSize(15);
        Map<Boolean, List<String>> forFiles =
                azurite.requests().stream().collect(Collectors.partitioningBy(request -> request.contains(".parquet")));
        assertThat(forFiles.get(true)).hasSize(15).allMatch(request -> request.startsWith("GET"));
        assertThat(forFiles.get(false))
                .filteredOn(request -> request.contains("comp=list"))
                .as("two of the set, two of its log, and a look for each table format")
                .hasSize(6);
    }

    @Test
    void azureThrottlingIsRetried() {
        Set<String> refusedOnce = ConcurrentHashMap.newKeySet();
        azurite.refuse(refusedOnce::add);
        try {
            withKey(Flow.writer("abfs://" + azure + "/throttled"), Servers.AZURE_KEY)
                    .run(rows(3))
                    .succeeded();
            assertThat(withKey(Flow.reader("abfs://" + azure + "/throttled"), Servers.AZURE_KEY)
                            .run()
                            .succeeded()
                            .lines())
                    .hasSize(3);
        } finally {
            azurite.refuse(request -> false);
        }
        assertThat(refusedOnce).anyMatch(request -> request.matches("GET .*\\.parquet.*"));
    }

    @Test
    void throttlingIsRetriedAndAFailedUploadIsAborted() throws IOException {
        Set<String> refusedOnce = ConcurrentHashMap.newKeySet();
        s3.refuse(request -> refusedOnce.add(request) || request.contains("partNumber=2"));
        assertThat(withS3(Flow.reader("s3://bucket/set", "Row Filter", "k < 9"))
                        .run()
                        .succeeded()
                        .lines())
                .hasSize(9);
        Storage storage = Stores.at(
                "s3://bucket/upload",
                Access.with(new Credentials.S3(
                        Credentials.S3.Source.KEYS,
                        Servers.S3_KEY,
                        Servers.S3_SECRET,
                        "",
                        "",
                        "",
                        S3Options.at("http://127.0.0.1:" + s3.port()))));
        assertThatThrownBy(() -> {
                    try (OutputStream out = storage.create("large")) {
                        out.write(new byte[8 << 20]);
                        out.write(1);
                    }
                })
                .hasMessageContaining("503");
        s3.refuse(request -> false);
        assertThat(s3.requests()).anyMatch(request -> request.matches("DELETE .*large\\?uploadId=.*"));
        assertThat(storage.stat("large")).isNull();
    }

    @Test
    void rolesComeFromTheMachineOnlyWhenChosenAndCanBeAssumed() {
        // The machine's metadata service is the stand-in, before the SDK is allowed to ask it.
        System.setProperty("aws.ec2MetadataServiceEndpoint", standIns.url());
        System.setProperty("aws.disableEc2Metadata", "false");
        try {
            withS3(
                            Flow.reader("s3://bucket"),
                            "Endpoint",
                            standIns.url(),
                            "Credentials Source",
                            "IAM Role",
                            "Assume Role ARN",
                            "arn:aws:iam::123456789012:role/reader",
                            "External ID",
                            "outside")
                    .run()
                    .succeeded();
        } finally {
            System.clearProperty("aws.disableEc2Metadata");
        }
        assertThat(standIns.requests())
                .anyMatch(request -> request.matches(".*AssumeRole.*ExternalId=outside.*Credential=machine/.*"))
                .anyMatch(request -> request.matches(".*list-type.*Credential=assumed/.*"));
    }

    @Test
    void aScheduledRunWaitsWhileTheStoreIsDownAndMarksNothing() {
        Flow flow = withS3(Flow.reader("s3://bucket/set", "Row Filter", "k < 6"));
        s3.refuse(request -> request.contains(".parquet"));
        try {
            assertThat(flow.tick().succeeded().lines()).isEmpty();
        } finally {
            s3.refuse(request -> false);
        }
        assertThat(flow.logged()).contains("the run waits");
        assertThat(flow.tick().succeeded().lines()).hasSize(6);
    }

    @Test
    void verifyOnCredentialsLogsIn() {
        Map<String, String> properties = new HashMap<>(Servers.s3Credentials(s3.port()));
        assertThat(Flow.verify(new S3StorageCredentials(), properties)).startsWith("SUCCESSFUL");
        properties.put("Secret Access Key", "V3JvbmdTZWNyZXQx");
        assertThat(Flow.verify(new S3StorageCredentials(), properties))
                .startsWith("FAILED")
                .contains("SignatureDoesNotMatch")
                .doesNotContain("V3JvbmdTZWNyZXQx");
    }

    @Test
    void aClientSecretIsExchangedForAToken() {
        assertThat(withClient(Flow.reader(standIns.gen1() + "/set"), StandIns.CLIENT_SECRET)
                        .run()
                        .succeeded()
                        .lines())
                .containsExactly("{\"v\":1}");
        assertThat(withClient(Flow.reader(standIns.gen2() + "/set"), StandIns.CLIENT_SECRET)
                        .run()
                        .succeeded()
                        .lines())
                .hasSize(StandIns.GEN2_FOLDERS)
                .contains(json("{'v':1,'k':7}"));
        assertThat(standIns.requests())
                .filteredOn(request -> request.contains("resource=filesystem"))
                .hasSize(2);
        assertThat(withClient(Flow.reader(standIns.gen2().replace(".dfs.", ".blob.") + "/set"), StandIns.CLIENT_SECRET)
                        .run()
                        .succeeded()
                        .lines())
                .as("the same account, by its blob host")
                .hasSize(StandIns.GEN2_FOLDERS);
    }

    @Test
    void aSasUriOverridesTheCredentialsAndNoSecretGetsOut() {
        String uri = "https://" + Servers.AZURE_ACCOUNT + ".blob.core.windows.net/container?" + Servers.azureSas();
        Flow writer = withKey(Flow.writer("wasbs://" + azure + "/sas", "SAS URI", uri), "d3Jvbmc=")
                .run("{\"v\":1}")
                .succeeded();
        Flow reader = withKey(Flow.reader("abfss://" + azure + "/sas"), Servers.AZURE_KEY)
                .run();
        assertThat(reader.lines()).hasSize(1);
        assertThat(writer.everythingSaid()
                        + reader.everythingSaid()
                        + withS3(Flow.reader("s3://bucket/set")).run().everythingSaid())
                .doesNotContain("sig=", Servers.AZURE_KEY, Servers.S3_SECRET);
    }

    /** All at once, since most of it is waiting. The limit only keeps a fault from hanging the build. */
    @Test
    @Timeout(120)
    void wrongSecretsClosedPortsAndSilentServersFailWithACauseAndNoSecret() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 100, InetAddress.getLoopbackAddress())) {
            String secret = "V3JvbmdTZWNyZXQx";
            Map<Flow, String> causes = new LinkedHashMap<>();
            // The right credentials have a client for this bucket already, which the wrong ones must not get.
            causes.put(withS3(Flow.reader("s3://bucket/set"), "Secret Access Key", secret), "SignatureDoesNotMatch");
            causes.put(withS3(Flow.writer("s3://bucket/set"), "Secret Access Key", secret), "SignatureDoesNotMatch");
            causes.put(withS3(Flow.reader("s3://nobucket/set")), "NoSuchBucket");
            causes.put(withKey(Flow.reader("wasb://" + azure), secret), "403");
            causes.put(
                    Flow.reader(
                            "abfs://" + azure + "/x",
                            "SAS URI",
                            "https://" + Servers.AZURE_ACCOUNT + ".blob.localhost/?"
                                    + Servers.azureSas().replaceFirst("sig=.*", "sig=" + secret)),
                    "403");
            causes.put(withClient(Flow.reader(standIns.gen1()), secret), "401");
            causes.put(withClient(Flow.reader("abfss://" + azure), secret), "401");
            for (int port : List.of(Project.freePort(), silent.getLocalPort())) {
                String cause = port == silent.getLocalPort() ? "timeout|timed out|No answer" : "Connection refused";
                causes.put(
                        withS3(
                                Flow.reader("s3://bucket"),
                                "Endpoint",
                                "http://127.0.0.1:" + port,
                                "Secret Access Key",
                                secret),
                        cause);
                causes.put(withKey(Flow.reader("abfs://" + azure.replaceFirst(":\\d+", ":" + port)), secret), cause);
                causes.put(Flow.reader("hdfs://localhost:" + port + "/x"), cause);
                causes.put(Flow.reader("webhdfs://localhost:" + port + "/x"), cause);
            }
            Workers.forEach(List.copyOf(causes.keySet()), causes.size(), flow -> {
                long start = System.nanoTime();
                String error = flow.run("{}").error();
                System.out.printf("%d s: %s%n", TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start), error);
                assertThat(error).containsPattern(causes.get(flow)).contains("Check");
                assertThat(flow.everythingSaid()).doesNotContain(secret);
            });
            assertThat(causes.keySet().iterator().next().verify())
                    .singleElement()
                    .asString()
                    .startsWith("FAILED")
                    .contains("SignatureDoesNotMatch");
        }
    }
}
