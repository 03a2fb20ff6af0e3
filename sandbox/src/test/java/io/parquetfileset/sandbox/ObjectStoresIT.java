package io.parquetfileset.sandbox;

import static io.parquetfileset.testing.Flow.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.parquetfileset.services.AzureBlobCredentials;
import io.parquetfileset.services.AzureDataLakeCredentials;
import io.parquetfileset.services.S3StorageCredentials;
import io.parquetfileset.storage.Access;
import io.parquetfileset.storage.Credentials;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.storage.Stores;
import io.parquetfileset.storage.Workers;
import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** How object stores are used, how they fail, and the token services, which are loopback stand-ins. */
class ObjectStoresIT {
    private static final String CLIENT_SECRET = "sandbox-client-secret";
    private static Servers servers;
    private static Relay s3;
    private static String azure;
    private static HttpServer standIn;
    private static byte[] lakeFile;
    private static final Queue<String> SEEN = new ConcurrentLinkedQueue<>();

    @BeforeAll
    static void start() throws IOException {
        Path work = Checks.work("stores");
        servers = new Servers(work);
        s3 = new Relay(servers.s3());
        azure = servers.azurite();
        lakeFile = Files.readAllBytes(Duck.write(work.resolve("a.parquet"), "SELECT 1 AS v"));
        standIn = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        standIn.createContext("/", ObjectStoresIT::answer);
        standIn.start();
        withS3(Flow.writer("s3://bucket/set", "Partition By", "k"))
                .run(IntStream.range(0, 200)
                        .mapToObj(i -> json("{'v':1,'k':" + i + "}"))
                        .collect(joining()))
                .succeeded();
    }

    @AfterAll
    static void stop() throws IOException {
        standIn.stop(0);
        s3.close();
        servers.close();
    }

    private static String standIn() {
        return "http://127.0.0.1:" + standIn.getAddress().getPort();
    }

    /** Azure's token service and Data Lake Gen1, AWS's token service, an instance's metadata service, and an empty bucket. */
    private static void answer(HttpExchange exchange) throws IOException {
        String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        String request = exchange.getRequestURI() + " " + body + " "
                + exchange.getRequestHeaders().getFirst("Authorization");
        SEEN.add(request);
        String status =
                "{'length':%d,'pathSuffix':'%s','type':'%s','blockSize':1,'accessTime':0,'modificationTime':0,'replication':1,'permission':'770','owner':'o','group':'g','aclBit':false}";
        String reply = request.contains("/oauth2/token")
                ? (body.contains("client_secret=" + CLIENT_SECRET + "&")
                                || body.endsWith("client_secret=" + CLIENT_SECRET)
                        ? "{'access_token':'sandbox-token','expires_in':'3600','expires_on':'2000000000'}"
                        : null)
                : request.contains("Action=AssumeRole")
                        ? "<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>assumed</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken><Expiration>2099-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>"
                        : request.contains("security-credentials/role")
                                ? "{'AccessKeyId':'machine','SecretAccessKey':'s','Token':'t','Expiration':'2099-01-01T00:00:00Z'}"
                                : request.startsWith("/latest/")
                                        ? "role"
                                        : request.contains("list-type")
                                                ? "<ListBucketResult></ListBucketResult>"
                                                : !request.endsWith("Bearer sandbox-token")
                                                        ? null
                                                        : request.contains("LISTSTATUS")
                                                                ? "{'FileStatuses':{'FileStatus':["
                                                                        + (request.contains("listAfter")
                                                                                ? ""
                                                                                : status.formatted(
                                                                                        lakeFile.length,
                                                                                        "a.parquet",
                                                                                        "FILE"))
                                                                        + "]}}"
                                                                : "{'FileStatus':"
                                                                        + status.formatted(
                                                                                lakeFile.length,
                                                                                "",
                                                                                request.contains("a.parquet")
                                                                                        ? "FILE"
                                                                                        : "DIRECTORY")
                                                                        + "}";
        byte[] bytes = reply == null
                ? "refused".getBytes(UTF_8)
                : request.contains("op=OPEN") ? lakeFile : json(reply).getBytes(UTF_8);
        exchange.getResponseHeaders().add("Content-Type", "application/json");
        exchange.sendResponseHeaders(reply == null ? 401 : 200, bytes.length);
        try (OutputStream out = exchange.getResponseBody()) {
            out.write(bytes);
        }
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
                standIn());
    }

    @Test
    void s3TakesAFewListingsAndOneGetForEachSelectedFile() {
        s3.requests();
        assertThat(withS3(Flow.reader("s3://bucket/set", "Row Filter", "k BETWEEN 100 AND 149"))
                        .run()
                        .lines())
                .hasSize(50);
        Map<Boolean, List<String>> listings =
                s3.requests().stream().collect(Collectors.partitioningBy(request -> request.contains("list-type")));
        assertThat(listings.get(true)).hasSize(3);
        assertThat(listings.get(false)).hasSize(50).allMatch(request -> request.startsWith("GET"));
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
                        Servers.S3_KEY, Servers.S3_SECRET, "", "", "", "us-east-1", "http://127.0.0.1:" + s3.port())));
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
        System.setProperty("aws.ec2MetadataServiceEndpoint", standIn());
        System.setProperty("aws.disableEc2Metadata", "false");
        try {
            withS3(
                            Flow.reader("s3://bucket"),
                            "Endpoint",
                            standIn(),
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
        assertThat(SEEN)
                .anyMatch(request -> request.matches(".*AssumeRole.*ExternalId=outside.*Credential=machine/.*"))
                .anyMatch(request -> request.matches(".*list-type.*Credential=assumed/.*"));
    }

    @Test
    void aClientSecretIsExchangedForAToken() {
        assertThat(withClient(
                                Flow.reader("adl://lake.localhost:"
                                        + standIn.getAddress().getPort() + "/set"),
                                CLIENT_SECRET)
                        .run()
                        .succeeded()
                        .lines())
                .containsExactly("{\"v\":1}");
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
            causes.put(
                    withClient(
                            Flow.reader("adl://lake.localhost:"
                                    + standIn.getAddress().getPort()),
                            secret),
                    "401");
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
