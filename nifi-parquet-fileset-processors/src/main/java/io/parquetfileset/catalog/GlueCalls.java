package io.parquetfileset.catalog;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Access;
import io.parquetfileset.storage.AwsSession;
import io.parquetfileset.storage.Clients;
import io.parquetfileset.storage.Credentials;
import io.parquetfileset.tasks.StopDeadline;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.apache.commons.collections4.ListUtils;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.ErrorDetail;

/** Requests to Glue, with their faults explained, and batches of which it does only a part. Thread-safe. */
final class GlueCalls implements AutoCloseable {
    private static final int ROUNDS = 8;
    private static final int AT_ONCE = 4;

    /** Returns the items that are still to be done. */
    interface Batch<T> {
        List<T> send(GlueClient glue, List<T> items);
    }

    private record Connection(AwsSession session, GlueClient glue) implements AutoCloseable {
        @Override
        public void close() {
            session.close();
        }
    }

    private final Credentials.S3 credentials;
    private final String endpoint;
    private final Clients<Connection> connections = new Clients<>();

    GlueCalls(Credentials.S3 credentials, String endpoint) {
        this.credentials = credentials;
        this.endpoint = endpoint;
    }

    private Connection connect() {
        AwsSession session = AwsSession.of(credentials);
        return new Connection(
                session,
                session.client(GlueClient.builder(), endpoint, call -> call.apiCallTimeout(AwsSession.DEADLINE)));
    }

    /** Empty where Glue answers with one of the {@code expected} codes. */
    <T> Optional<T> attempt(Function<GlueClient, T> request, String... expected) throws IOException {
        return StopDeadline.remote(() -> {
            try (Clients<Connection>.Lease lease = connections.lease(endpoint, this::connect)) {
                return Optional.of(request.apply(lease.client.glue()));
            } catch (SdkException e) {
                String code = e instanceof AwsServiceException refusal ? AwsSession.codeOf(refusal) : "";
                if (List.of(expected).contains(code)) {
                    return Optional.<T>empty();
                }
                throw Access.with(credentials)
                        .explain(
                                "Glue",
                                code.isEmpty() ? e : new IOException(code + " " + e.getMessage()),
                                "Check Region, the identity in Storage Credentials, and its rights in Glue.");
            }
        });
    }

    <T> T call(Function<GlueClient, T> request) throws IOException {
        return attempt(request).orElseThrow();
    }

    <T> void inBatches(List<T> items, int limit, Batch<T> batch) throws IOException {
        Workers.forEach(ListUtils.partition(items, limit), AT_ONCE, whole -> {
            List<T> left = whole;
            for (int idle = 0; !left.isEmpty(); ) {
                List<T> sent = left;
                left = call(glue -> batch.send(glue, sent));
                idle = left.size() < sent.size() ? 0 : idle + 1;
                if (idle == ROUNDS) {
                    throw new IOException("Glue keeps putting off " + left.size() + " partitions. Try again later");
                }
                LockSupport.parkNanos(
                        Duration.ofMillis(idle == 0 ? 0 : 25L << idle).toNanos());
            }
        });
    }

    /** Of one item of a batch. Fails for a fault that is neither {@code harmless} nor passing. */
    static boolean isStillToDo(ErrorDetail fault, String harmless) {
        String code = String.valueOf(fault.errorCode());
        if (!code.equals(harmless)
                && !code.matches("(Throttling|InternalService|OperationTimeout|ConcurrentModification)(Exception)?")) {
            throw new FileSetException("Glue refuses a partition: %s %s".formatted(code, fault.errorMessage()));
        }
        return !code.equals(harmless);
    }

    @Override
    public void close() {
        connections.closeIdle();
    }
}
