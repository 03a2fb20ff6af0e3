package io.parquetfileset.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ClientsTest {
    private static final class Client implements AutoCloseable {
        final CountDownLatch closed = new CountDownLatch(1);

        @Override
        public void close() {
            closed.countDown();
        }
    }

    @Test
    void areSharedByKeyBoundedAndNeverClosedInUse() throws IOException, InterruptedException {
        Clients<Client> clients = new Clients<>(2, Duration.ofHours(1));
        try (Clients<Client>.Lease held = clients.lease("held", Client::new)) {
            List<Client> others = new ArrayList<>();
            for (String key : List.of("a", "a", "b")) {
                try (Clients<Client>.Lease lease = clients.lease(key, Client::new)) {
                    others.add(lease.client);
                }
            }
            assertThat(others.get(1)).isSameAs(others.get(0)).isNotSameAs(others.get(2));
            assertThat(others.get(0).closed.await(1, TimeUnit.MINUTES)).isTrue();
            assertThat(held.client.closed.getCount()).isOne();
        }
    }

    @Test
    void areClosedWhenIdle() throws IOException, InterruptedException {
        Clients<Client>.Lease lease = new Clients<Client>(2, Duration.ofMillis(20)).lease("a", Client::new);
        lease.close();
        assertThat(lease.client.closed.await(1, TimeUnit.MINUTES)).isTrue();
    }

    @Test
    void credentialsGoOnlyWhereTheyBelong() {
        Access key = Access.with(new Credentials.AzureKey("mine", "a2V5"));
        Map.of(
                        "abfss://c@theirs.blob.localhost/x",
                        "cannot be reached with the key of account [mine]",
                        "wasbs://c@mine.blob.core.windows.net.localhost/x",
                        "not of the form",
                        "s3://bucket",
                        "needs an S3StorageCredentials",
                        "hdfs://localhost/x",
                        "cannot use the key",
                        "s3a://id:secret@bucket/x",
                        "holds a secret",
                        "ftp://localhost/x",
                        "is not one of")
                .forEach((url, message) -> assertThatThrownBy(() -> Stores.at(url, key))
                        .hasMessageContaining(message)
                        .hasMessageNotContaining("id:secret"));
        assertThatThrownBy(() -> Stores.at("/data", new Access(null, "guest", List.of())))
                .hasMessageContaining("works only on HDFS");
        assertThat(Stores.at("adl://lake/x", Access.with(new Credentials.AzureClient("", "", "")))
                        .describe(""))
                .isEqualTo("adl://lake.azuredatalakestore.net/x");
        assertThat(Stores.at("file:/a b/%41", Access.NONE).describe("c")).isEqualTo("/a b/%41/c");
    }
}
