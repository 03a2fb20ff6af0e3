package io.parquetfileset.sandbox;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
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

    private static Path work;
    private static Servers servers;
    private static NiFi nifi;

    @BeforeAll
    static void start() throws IOException {
        work = Checks.work("secrets");
        servers = new Servers(work);
        nifi = NiFi.withProduct(work.resolve("nifi")).start();
    }

    @AfterAll
    static void stop() {
        nifi.close();
        servers.close();
    }

    @Test
    void noSecretReachesBulletinsAttributesProvenanceOrTheLog() throws IOException {
        int s3 = servers.s3();
        String azure = servers.azurite();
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
        for (Attempt attempt : List.of(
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
        nifi.await("every attempt", () -> ends.stream().allMatch(end -> end.size() == 1));
        group.stop();
        String attributes =
                ends.stream().map(end -> end.first().attributes().toString()).collect(joining());
        nifi.await("provenance", () -> group.provenance().containsAll(List.of("SEND", "RECEIVE")));
        assertThat(group.bulletins())
                .anyMatch(message -> message.contains("SignatureDoesNotMatch"))
                .anyMatch(message -> message.contains("403"));
        assertThat(attributes + group.bulletins() + group.provenance() + Files.readString(nifi.log()))
                .doesNotContain(Servers.S3_SECRET, Servers.AZURE_KEY, wrong, SIGNATURE);
    }
}
