package io.parquetfileset.sandbox;

import static io.parquetfileset.testing.Flow.json;
import static io.parquetfileset.testing.Flow.jsons;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.processors.CompactParquetFileSet;
import io.parquetfileset.sandbox.Front.Reply;
import io.parquetfileset.sandbox.Front.Request;
import io.parquetfileset.services.S3StorageCredentials;
import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.net.Proxy;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509TrustManager;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.proxy.ProxyConfiguration;
import org.apache.nifi.proxy.ProxyConfigurationService;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.ssl.SSLContextProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What S3's documentation says that it does, and s3proxy does not; and the ways to be set up for it. */
class S3BehaviourIT {
    private static final String NOWHERE = "http://127.0.0.1:1";

    private static Path work;
    private static Servers servers;
    private static int s3proxy;
    private static AwsStandIn aws;

    @BeforeAll
    static void start() throws IOException {
        work = Checks.work("s3-behaviour");
        servers = new Servers(work);
        s3proxy = servers.s3(false);
        aws = new AwsStandIn(s3proxy, "token", null);
    }

    @AfterAll
    static void stop() {
        aws.close();
        servers.close();
    }

    @BeforeEach
    void reset() {
        aws.behaviour = AwsStandIn.PLAIN;
        aws.requests.clear();
    }

    private static UnaryOperator<Flow> keys(String... changes) {
        Map<String, String> properties = new HashMap<>(Servers.s3Credentials(aws.front.port()));
        for (int i = 0; i < changes.length; i += 2) {
            properties.put(changes[i], changes[i + 1]);
        }
        return flow -> flow.service("Storage Credentials", new S3StorageCredentials(), properties);
    }

    private static String rows(int partitions, int value) {
        return IntStream.range(0, partitions)
                .mapToObj(k -> json("{'v':" + value + ",'k':" + k + "}"))
                .collect(joining());
    }

    /** Appends, by a generated name and by a given one, compacts, deletes and reads. */
    private static void exercise(String folder, UnaryOperator<Flow> access) {
        access.apply(Flow.writer(folder, "Partition By", "k")).run(rows(9, 1)).succeeded();
        access.apply(Flow.writer(folder, "Partition By", "k", "File", "data.parquet"))
                .run(rows(2, 2))
                .succeeded();
        access.apply(new Flow(CompactParquetFileSet.class, folder))
                .run()
                .one("success")
                .assertAttributeEquals("fileset.files.read", "4");
        access.apply(Flow.deleter(folder, "k = 1 AND v = 1"))
                .run()
                .one("success")
                .assertAttributeEquals("record.count", "1");
        assertThat(access.apply(Flow.reader(folder)).run().succeeded().lines())
                .hasSize(10)
                .contains(jsons("{'v':2,'k':1}", "{'v':1,'k':8}"));
    }

    private static boolean isListing(Request request) {
        return request.query().contains("list-type");
    }

    private static boolean isCopy(Request request) {
        return !request.header("x-amz-copy-source").isEmpty();
    }

    private static boolean creates(Request request) {
        return request.method().equals("PUT")
                ? !request.query().contains("partNumber")
                : request.query().startsWith("uploads");
    }

    @Test
    void aPolicyLimitedToAPrefixForbidsWhatIsMissing() {
        aws.behaviour = (request, s3) -> {
            boolean inside = isListing(request)
                    ? request.parameter("prefix").startsWith("team/")
                    : request.path().startsWith("/bucket/team/")
                            || request.query().startsWith("delete");
            return inside && s3.answer(request) instanceof Reply reply && reply.status() != 404
                    ? reply
                    : AwsStandIn.error(403, "AccessDenied", "Access Denied");
        };
        exercise("s3://bucket/team/new", keys());
        assertThat(keys().apply(Flow.reader("s3://bucket/other")).run().error()).contains("AccessDenied");
    }

    @Test
    void aFileThatIsThereButForbiddenIsNotTakenForMissing() {
        keys().apply(Flow.writer("s3://bucket/forbidden")).run(rows(1, 1)).succeeded();
        aws.behaviour = (request, s3) -> request.path().endsWith(".parquet")
                ? AwsStandIn.error(403, "AccessDenied", "Access Denied")
                : s3.answer(request);
        assertThat(keys().apply(Flow.reader("s3://bucket/forbidden")).run().error())
                .contains("AccessDenied");
    }

    @Test
    void aLogEntryThatAppearsBetweenARefusalAndTheListingIsNotTakenForForbidden() {
        for (int load = 1; load <= 2; load++) {
            keys().apply(Flow.writer(
                            "s3://bucket/appearing",
                            "Write Mode",
                            "Overwrite Partitions",
                            "Load Identifier",
                            "load" + load))
                    .run(rows(1, load))
                    .succeeded();
        }
        Set<String> askedFor = ConcurrentHashMap.newKeySet();
        aws.behaviour = (request, s3) -> request.path().contains("/log/") && askedFor.add(request.path())
                ? AwsStandIn.error(403, "AccessDenied", "Access Denied")
                : s3.answer(request);
        assertThat(keys().apply(Flow.reader("s3://bucket/appearing"))
                        .run()
                        .succeeded()
                        .lines())
                .containsExactly(json("{'v':2,'k':0}"));
    }

    @Test
    void aListingMayBeginWithAnEmptyPage() {
        aws.behaviour = (request, s3) -> {
            String token = request.parameter("continuation-token");
            if (!isListing(request) || !(token.isEmpty() || token.startsWith("begin"))) {
                return s3.answer(request);
            }
            return token.isEmpty()
                    ? Reply.of(
                            200,
                            "<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>begin%s</NextContinuationToken></ListBucketResult>"
                                    .formatted(URLEncoder.encode(request.query(), UTF_8)))
                    : s3.answer(request.at(
                            request.path(), java.net.URLDecoder.decode(token.substring("begin".length()), UTF_8)));
        };
        exercise("s3://bucket/paged", keys());
    }

    @Test
    void objectLockDemandsADigestAndKmsItsHeaders() throws IOException {
        aws.behaviour = (request, s3) -> {
            if (request.method().equals("PUT")
                    && !isCopy(request)
                    && request.header("content-md5").isEmpty()) {
                return AwsStandIn.error(
                        400,
                        "InvalidRequest",
                        "Content-MD5 OR x-amz-checksum- HTTP header is required for Put Object requests with Object Lock parameters");
            }
            boolean encrypted = request.header("x-amz-server-side-encryption").equals("aws:kms")
                    && request.header("x-amz-server-side-encryption-aws-kms-key-id")
                            .equals("alias/lake");
            return encrypted == creates(request)
                            && request.header("x-amz-request-payer").equals("requester")
                    ? s3.answer(request)
                    : AwsStandIn.error(403, "AccessDenied", "Access Denied");
        };
        UnaryOperator<Flow> access = keys("KMS Key ID", "alias/lake", "Requester Pays", "true");
        exercise("s3://bucket/locked", access);
        access.apply(Flow.parquetWriter("s3://bucket/large", "Compression", "UNCOMPRESSED"))
                .run(Duck.write(
                        work.resolve("large.parquet"), "SELECT repeat(md5(range::VARCHAR), 30) AS s FROM range(10000)"))
                .succeeded();
        assertThat(aws.requests).anyMatch(request -> request.query().contains("partNumber=2"));
    }

    @Test
    void aRaceOfConditionalWritesIsTriedAgainAndSoIsWhatABatchDidNotDelete() {
        Set<String> raced = ConcurrentHashMap.newKeySet();
        aws.behaviour = (request, s3) -> !request.header("if-none-match").isEmpty() && raced.add(request.path())
                ? AwsStandIn.error(409, "ConditionalRequestConflict", "A conflicting operation occurred")
                : request.query().startsWith("delete")
                        ? Reply.of(
                                200,
                                "<DeleteResult><Error><Key>k</Key><Code>InternalError</Code></Error></DeleteResult>")
                        : s3.answer(request);
        exercise("s3://bucket/raced", keys());
        assertThat(raced).isNotEmpty();
    }

    @Test
    void aDirectoryBucketHasSessionsAndNoOrder() {
        String bucket = "bucket--use1-az4--x-s3";
        aws.behaviour = (request, s3) -> {
            if (request.query().startsWith("session")) {
                return Reply.of(
                        200,
                        "<CreateSessionResult><Credentials><AccessKeyId>%s</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken><Expiration>2099-01-01T00:00:00Z</Expiration></Credentials></CreateSessionResult>"
                                .formatted(Servers.S3_KEY));
            }
            if (request.query().contains("start-after")
                    || !request.parameter("prefix").matches("|.*/")
                    || (creates(request) && !request.header("content-md5").isEmpty())) {
                return AwsStandIn.error(501, "NotImplemented", "Not in a directory bucket");
            }
            request.headers().computeIfPresent("x-amz-copy-source", (name, source) -> source.replace(bucket, "bucket"));
            Reply reply = s3.answer(request.at("/bucket" + request.path(), request.query()));
            String text = new String(reply.body(), UTF_8);
            List<String> objects = Pattern.compile("<Contents>.*?</Contents>")
                    .matcher(text)
                    .results()
                    .map(MatchResult::group)
                    .toList();
            return isListing(request)
                    ? Reply.of(200, text.replace(String.join("", objects), String.join("", objects.reversed())))
                    : reply;
        };
        exercise("s3://" + bucket + "/express", keys("Endpoint", "http://localhost:" + aws.front.port()));
    }

    @Test
    void aFileTakesTwoRequestsToWriteAndFiveAtMostTwentyToCompact() {
        Flow writer = keys().apply(Flow.writer("s3://bucket/counted", "Partition By", "k"));
        for (int round = 0; round < 5; round++) {
            aws.requests.clear();
            writer.run(rows(100, round)).succeeded();
        }
        assertThat(aws.requests).hasSizeLessThan(2 * 100 + 30);
        aws.requests.clear();
        keys().apply(new Flow(CompactParquetFileSet.class, "s3://bucket/counted"))
                .run()
                .one("success")
                .assertAttributeEquals("fileset.files.read", "500");
        assertThat(aws.requests.size()).isLessThanOrEqualTo(20 * 100);
        assertThat(keys().apply(Flow.reader("s3://bucket/counted")).run().lines())
                .hasSize(500)
                .doesNotHaveDuplicates();
    }

    private static String site(String name, Map<String, String> settings) throws IOException {
        return Files.writeString(
                        work.resolve(name + "-site.xml"),
                        settings.entrySet().stream()
                                .map(each -> "<property><name>fs.s3a.%s</name><value>%s</value></property>"
                                        .formatted(each.getKey(), each.getValue()))
                                .collect(joining("", "<configuration>", "</configuration>")))
                .toString();
    }

    @Test
    void s3aSettingsGiveTheEndpointTheRoleAndTheEncryption() throws IOException {
        String customerKey = Base64.getEncoder().encodeToString(new byte[32]);
        String site = site(
                "role",
                Map.ofEntries(
                        Map.entry("endpoint", NOWHERE),
                        Map.entry("bucket.bucket.endpoint", "127.0.0.1:" + aws.front.port()),
                        Map.entry("connection.ssl.enabled", "false"),
                        Map.entry("path.style.access", "true"),
                        Map.entry("acl.default", "BucketOwnerFullControl"),
                        Map.entry("bucket.bucket.encryption.algorithm", "SSE-C"),
                        Map.entry("bucket.bucket.encryption.key", customerKey),
                        Map.entry(
                                "aws.credentials.provider",
                                "software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider")));
        System.setProperty("aws.containerCredentialsFullUri", aws.front.url() + "/container");
        System.setProperty("aws.containerAuthorizationToken", "token");
        exercise("s3a://bucket/site", flow -> flow.set("Hadoop Configuration Resources", site));
        assertThat(aws.requests).allMatch(request -> AwsStandIn.keyOf(request).startsWith("container"));
        assertThat(aws.requests)
                .filteredOn(request -> request.method().matches("PUT|GET|HEAD") && !isListing(request))
                .allMatch(request -> request.header("x-amz-server-side-encryption-customer-key")
                        .equals(customerKey))
                .allMatch(request ->
                        creates(request) == request.header("x-amz-acl").equals("bucket-owner-full-control"));
    }

    @Test
    void storageCredentialsWinsAndTheSettingsFillInWhatItLeavesOpen() throws IOException {
        keys().apply(Flow.reader(
                        "s3://bucket", "Hadoop Configuration Resources", site("both", Map.of()), "File", "none"))
                .run();
        String site = site(
                "both",
                Map.of(
                        "endpoint",
                        NOWHERE,
                        "access.key",
                        "other",
                        "secret.key",
                        "other",
                        "encryption.algorithm",
                        "AES256"));
        keys().apply(Flow.writer("s3://bucket/both", "Hadoop Configuration Resources", site))
                .run(rows(1, 1))
                .succeeded();
        assertThat(aws.requests)
                .filteredOn(S3BehaviourIT::creates)
                .isNotEmpty()
                .allMatch(request ->
                        request.header("x-amz-server-side-encryption").equals("AES256"));
    }

    @Test
    void s3aSettingsWithoutKeysOrWithEncryptionInTheClientFail() throws IOException {
        assertThat(Flow.reader(
                                "s3://bucket/x",
                                "Hadoop Configuration Resources",
                                site("keyless", Map.of("endpoint", aws.front.url())))
                        .run()
                        .error())
                .contains("No AWS Credentials");
        String site = site(
                "client",
                Map.of("endpoint", aws.front.url(), "encryption.algorithm", "CSE-KMS", "encryption.key", "k"));
        assertThat(keys("KMS Key ID", "k")
                        .apply(Flow.writer("s3://bucket/x", "Hadoop Configuration Resources", site))
                        .run(rows(1, 1))
                        .error())
                .contains("[CSE-KMS]", "not supported");
    }

    public static final class LoopbackProxy extends AbstractControllerService implements ProxyConfigurationService {
        @Override
        public ProxyConfiguration getConfiguration() {
            ProxyConfiguration proxy = new ProxyConfiguration();
            proxy.setProxyType(Proxy.Type.HTTP);
            proxy.setProxyServerHost("127.0.0.1");
            proxy.setProxyServerPort(aws.front.port());
            proxy.setProxyUserName("user");
            proxy.setProxyUserPassword("password");
            return proxy;
        }
    }

    public static final class OwnCertificate extends AbstractControllerService implements SSLContextProvider {
        private final SSLContext context;

        OwnCertificate(SSLContext context) {
            this.context = context;
        }

        @Override
        public SSLContext createContext() {
            return context;
        }

        @Override
        public Optional<X509ExtendedKeyManager> createKeyManager() {
            return Optional.empty();
        }

        @Override
        public X509TrustManager createTrustManager() {
            throw new UnsupportedOperationException();
        }
    }

    private static Flow through(String property, ControllerService service, String endpoint)
            throws InitializationException {
        Flow flow = Flow.writer("s3://bucket/through");
        flow.runner.addControllerService("way", service);
        flow.runner.enableControllerService(service);
        return keys(property, "way", "Endpoint", endpoint).apply(flow);
    }

    @Test
    void aProxyIsGoneThrough() throws InitializationException, IOException {
        aws.behaviour = (request, s3) -> request.header("proxy-authorization").equals("Basic dXNlcjpwYXNzd29yZA==")
                ? s3.answer(request)
                : new Reply(407, Map.of("Proxy-Authenticate", List.of("Basic realm=\"proxy\"")), new byte[0]);
        through("Proxy Configuration Service", new LoopbackProxy(), NOWHERE)
                .run(rows(1, 1))
                .succeeded();
        String site = site(
                "proxy",
                Map.of(
                        "proxy.host",
                        "127.0.0.1",
                        "proxy.port",
                        "" + aws.front.port(),
                        "proxy.username",
                        "user",
                        "proxy.password",
                        "password"));
        assertThat(keys("Endpoint", NOWHERE)
                        .apply(Flow.reader("s3://bucket/through", "Hadoop Configuration Resources", site))
                        .run()
                        .succeeded()
                        .lines())
                .isNotEmpty();
    }

    @Test
    void aStoresOwnCertificateIsTrustedOnlyWhenGiven()
            throws IOException, GeneralSecurityException, InitializationException {
        SSLContext tls = StandIns.selfSigned(work.resolve("keys.p12"));
        try (AwsStandIn secure = new AwsStandIn(s3proxy, "token", tls)) {
            String endpoint = "https://localhost:" + secure.front.port();
            through("SSL Context Service", new OwnCertificate(tls), endpoint)
                    .run(rows(1, 1))
                    .succeeded();
            assertThat(keys("Endpoint", endpoint)
                            .apply(Flow.reader("s3://bucket/through"))
                            .run()
                            .error())
                    .contains("PKIX");
        }
    }
}
