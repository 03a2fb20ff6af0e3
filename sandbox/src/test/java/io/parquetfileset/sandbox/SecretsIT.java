package io.parquetfileset.sandbox;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.alias.CredentialProvider;
import org.apache.hadoop.security.alias.CredentialProviderFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** All that a real NiFi shows of a processor, after successes and after failures. */
class SecretsIT {
    /** The longest stretch of the SAS's signature that reads the same whether it is URL-encoded or not. */
    private static final String SIGNATURE = Arrays.stream(
                    Servers.azureSas().replaceFirst(".*sig=", "").split("%..", -1))
            .max(Comparator.comparingInt(String::length))
            .orElseThrow();

    private static final String POD_TOKEN = "sandbox-pod-token";

    private static Path work;
    private static Servers servers;
    private static NiFi nifi;
    private static String azure;
    private static AwsStandIn aws;
    private static AwsStandIn otherAccount;
    private static AzureStandIn entra;

    @BeforeAll
    static void start() throws IOException, java.security.GeneralSecurityException {
        work = Checks.work("secrets");
        servers = new Servers(work);
        azure = servers.azurite();
        int s3proxy = servers.s3(false);
        aws = new AwsStandIn(s3proxy, POD_TOKEN, null);
        otherAccount = new AwsStandIn(s3proxy, "another token", null);
        entra = new AzureStandIn(azure, POD_TOKEN, StandIns.selfSigned(work.resolve("keys.p12")));
        String tokenFile = Files.writeString(work.resolve("token"), POD_TOKEN).toString();
        nifi = NiFi.withProduct(work.resolve("nifi"))
                .withJvmOptions(List.of(
                        "-Djavax.net.ssl.trustStore=" + work.resolve("keys.p12"),
                        "-Djavax.net.ssl.trustStorePassword=sandbox"))
                .withEnvironment(Map.of(
                        "AWS_ROLE_ARN",
                        AwsStandIn.ROLE,
                        "AWS_WEB_IDENTITY_TOKEN_FILE",
                        tokenFile,
                        "AWS_CONTAINER_CREDENTIALS_FULL_URI",
                        aws.front.url() + "/container",
                        "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
                        tokenFile,
                        "AZURE_TENANT_ID",
                        "tenant",
                        "AZURE_CLIENT_ID",
                        "client",
                        "AZURE_FEDERATED_TOKEN_FILE",
                        tokenFile))
                .start();
    }

    @AfterAll
    static void stop() {
        nifi.close();
        entra.close();
        otherAccount.close();
        aws.close();
        servers.close();
    }

    @Test
    void noSecretReachesBulletinsAttributesProvenanceOrTheLog() throws IOException {
        int s3 = servers.s3();
        Group group = nifi.group("secrets");
        String wrong = "V3JvbmdTZWNyZXQx";
        Map<String, String> wrongKeys = new HashMap<>(Servers.s3Credentials(s3));
        wrongKeys.put("Secret Access Key", wrong);
        Function<String, String> azureKey = key -> group.service(
                "AzureBlobCredentials", Map.of("Account Name", Servers.AZURE_ACCOUNT, "Account Key", key));
        String sas = "https://" + Servers.AZURE_ACCOUNT + ".blob.localhost/container?" + Servers.azureSas();
        String blobs = "abfs://" + azure + "/secrets";
        record Attempt(String directory, String property, String value, boolean works) {}
        Step source = group.add("GenerateFlowFile", Map.of("generate-ff-custom-text", "k\n1"))
                .configure(Map.of("schedulingPeriod", "1 day"));
        String csv = group.service("CSVReader", Map.of());
        List<FlowQueue> ends = new ArrayList<>();
        BiFunction<String, AwsStandIn, Attempt> role = (from, account) -> new Attempt(
                "s3://bucket/" + from,
                "Storage Credentials",
                group.service(
                        "S3StorageCredentials", Map.of("Credentials Source", from, "Endpoint", account.front.url())),
                account.equals(aws));
        BiFunction<String, String, Attempt> identity = (from, client) -> {
            Map<String, String> properties = new HashMap<>(Map.of(
                    "Credentials Source",
                    from,
                    "Authority Host",
                    entra.tokens.url(),
                    "Identity Endpoint",
                    entra.tokens.url() + "/machine"));
            properties.putAll(client.isEmpty() ? Map.of() : Map.of("Client ID", client));
            return new Attempt(
                    entra.url() + "/" + from.charAt(0),
                    "Storage Credentials",
                    group.service("AzureDataLakeCredentials", properties),
                    !client.equals("other"));
        };
        Function<String, Attempt> s3a = secret -> new Attempt(
                "s3a://bucket/site", "Hadoop Configuration Resources", site(s3, secret), !secret.equals(wrong));
        for (Attempt attempt : List.of(
                role.apply("Web Identity", aws),
                role.apply("Web Identity", otherAccount),
                role.apply("Container", aws),
                role.apply("Container", otherAccount),
                identity.apply("Managed Identity", "client"),
                identity.apply("Managed Identity", "other"),
                identity.apply("Workload Identity", ""),
                identity.apply("Workload Identity", "other"),
                s3a.apply(Servers.S3_SECRET),
                s3a.apply(wrong),
                new Attempt(
                        "s3://bucket/secrets",
                        "Storage Credentials",
                        group.service("S3StorageCredentials", Servers.s3Credentials(s3)),
                        true),
                new Attempt(
                        "s3://bucket/secrets",
                        "Storage Credentials",
                        group.service("S3StorageCredentials", wrongKeys),
                        false),
                new Attempt(blobs + "/key", "Storage Credentials", azureKey.apply(Servers.AZURE_KEY), true),
                new Attempt(blobs + "/key", "Storage Credentials", azureKey.apply(wrong), false),
                new Attempt(blobs + "/sas", "SAS URI", sas, true),
                new Attempt(blobs + "/sas", "SAS URI", sas.replaceFirst("sig=.*", "sig=" + wrong), false))) {
            String outcome = attempt.works() ? "success" : "failure";
            String other = attempt.works() ? "failure" : "success";
            Step writer = group.add(
                            "WriteParquetPartitioned",
                            Map.of(
                                    "Directory",
                                    attempt.directory(),
                                    attempt.property(),
                                    attempt.value(),
                                    "Record Reader",
                                    csv))
                    .drop(other)
                    .configure(Map.of("penaltyDuration", "0 sec"));
            Step reader = group.add(
                            "ReadParquetFileSet",
                            Map.of("Directory", attempt.directory(), attempt.property(), attempt.value()))
                    .drop(other, "original", "incomplete");
            source.connect("success", writer);
            writer.connect(outcome, reader);
            ends.add(reader.keep(outcome));
        }
        group.start();
        Project.await(
                "every attempt; see " + nifi.log(),
                Duration.ofMinutes(1),
                () -> ends.stream().allMatch(end -> end.size() == 1));
        group.stop();
        String attributes =
                ends.stream().map(end -> end.first().attributes().toString()).collect(joining());
        nifi.await("provenance", () -> group.provenance().containsAll(List.of("SEND", "RECEIVE")));
        assertThat(attributes)
                .contains(
                        "SignatureDoesNotMatch",
                        "403",
                        "InvalidIdentityToken",
                        "InvalidAccessKeyId",
                        "Identity not found");
        assertThat(group.bulletins()).isNotEmpty();
        assertThat(attributes + group.bulletins() + group.provenance() + Files.readString(nifi.log()))
                .doesNotContain(
                        Servers.S3_SECRET,
                        Servers.AZURE_KEY,
                        wrong,
                        SIGNATURE,
                        POD_TOKEN,
                        AwsStandIn.TEMPORARY_SECRET,
                        AwsStandIn.SESSION,
                        AzureStandIn.TOKEN);
    }

    /** A core-site.xml whose secret is in a Hadoop key store. */
    private static String site(int port, String secret) {
        Path file = work.resolve(secret.length() + "-site.xml");
        Configuration settings = new Configuration(false);
        Map.of(
                        "fs.s3a.endpoint",
                        "http://127.0.0.1:" + port,
                        "fs.s3a.path.style.access",
                        "true",
                        "fs.s3a.access.key",
                        Servers.S3_KEY,
                        "hadoop.security.credential.provider.path",
                        "localjceks://file" + file + ".jceks")
                .forEach(settings::set);
        try (OutputStream out = Files.newOutputStream(file)) {
            CredentialProvider keys =
                    CredentialProviderFactory.getProviders(settings).getFirst();
            keys.createCredentialEntry("fs.s3a.secret.key", secret.toCharArray());
            keys.flush();
            settings.writeXml(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return file.toString();
    }
}
