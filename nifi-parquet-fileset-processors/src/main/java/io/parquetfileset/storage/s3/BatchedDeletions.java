package io.parquetfileset.storage.s3;

import static java.util.stream.Collectors.toSet;

import io.parquetfileset.storage.AwsSession;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.commons.collections4.ListUtils;
import software.amazon.awssdk.services.s3.model.DeletedObject;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;

/** Deletes a thousand objects with each request. */
final class BatchedDeletions {
    private static final int KEYS = 1000;

    private BatchedDeletions() {}

    static void delete(S3Storage storage, List<String> paths) throws IOException {
        Queue<String> left = new ConcurrentLinkedQueue<>();
        Workers.forEach(ListUtils.partition(paths, KEYS), storage.parallelism(1), batch -> {
            Set<String> deleted = batch.size() == 1 ? Set.of() : attempt(storage, batch);
            batch.stream()
                    .filter(path -> !deleted.contains(storage.location().resolve(path)))
                    .forEach(left::add);
        });
        Workers.forEach(List.copyOf(left), storage.parallelism(1), storage::delete);
    }

    /** Returns the keys that are gone. S3 can fail some of a batch, and not every store knows the request. */
    private static Set<String> attempt(S3Storage storage, List<String> paths) {
        List<ObjectIdentifier> keys = paths.stream()
                .map(path -> ObjectIdentifier.builder()
                        .key(storage.location().resolve(path))
                        .build())
                .toList();
        try {
            return storage
                    .send(
                            "",
                            (s3, bucket, unused) -> s3.deleteObjects(request -> request.bucket(bucket)
                                    .delete(all -> all.objects(keys))
                                    .overrideConfiguration(call -> call.apiCallTimeout(AwsSession.DEADLINE))))
                    .deleted()
                    .stream()
                    .map(DeletedObject::key)
                    .collect(toSet());
        } catch (IOException toldOfByTheSingleRequests) {
            return Set.of();
        }
    }
}
