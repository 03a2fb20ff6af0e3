package io.parquetfileset.storage.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.storage.AwsSession;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Location;
import io.parquetfileset.storage.RecursiveListing;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;

/** Keys as folders and files. */
record S3Listing(S3Storage storage, Location location) {
    private static final int MAX_PAGES = 500;

    /** Any page may be empty, and still be followed by more. */
    @Nullable
    String firstKey(String path, String prefix) throws IOException {
        String token = null;
        do {
            String from = token;
            ListObjectsV2Response page = page(
                    path,
                    request -> request.prefix(prefix)
                            .maxKeys(from == null ? 1 : 100)
                            .continuationToken(from));
            if (!page.contents().isEmpty()) {
                return page.contents().getFirst().key();
            }
            token = page.nextContinuationToken();
        } while (token != null);
        return null;
    }

    boolean isFolder(String path) throws IOException {
        return firstKey(path, prefix(path)) != null || location.resolve(path).isEmpty();
    }

    private String prefix(String folder) {
        String key = location.resolve(folder);
        return key.isEmpty() ? "" : key + "/";
    }

    private ListObjectsV2Response page(String folder, Consumer<ListObjectsV2Request.Builder> options)
            throws IOException {
        return storage.send(
                folder,
                (s3, bucket, key) -> s3.listObjectsV2(request -> options.accept(request.bucket(bucket)
                        .prefix(prefix(folder))
                        .overrideConfiguration(call -> call.apiCallTimeout(AwsSession.DEADLINE)))));
    }

    List<Entry> list(String folder, Predicate<String> wanted) throws IOException {
        List<Entry> entries = new ArrayList<>();
        int skipped = prefix("").length();
        String token = null;
        do {
            String from = token;
            int before = entries.size();
            ListObjectsV2Response page =
                    page(folder, request -> request.delimiter("/").continuationToken(from));
            page.commonPrefixes()
                    .forEach(inner -> entries.add(new Entry(
                            inner.prefix().substring(skipped, inner.prefix().length() - 1), true, 0, 0)));
            entries.addAll(files(page));
            entries.subList(before, entries.size())
                    .removeIf(entry -> entry.name().isEmpty() || !wanted.test(entry.name()));
            token = page.nextContinuationToken();
        } while (token != null);
        return entries;
    }

    @Nullable
    Map<String, List<Entry>> listRecursively(List<String> siblings) throws IOException {
        Comparator<String> keyOrder = Comparator.comparing(key -> key.getBytes(UTF_8), Arrays::compareUnsigned);
        List<String> prefixes = siblings.stream().map(this::prefix).toList();
        String first = Collections.min(prefixes, keyOrder);
        String last = Collections.max(prefixes, keyOrder);
        // Pages come one after another while folders are listed in parallel, so a page must save several requests.
        return RecursiveListing.list(siblings, Math.min(MAX_PAGES, siblings.size() / 4), token -> {
            ListObjectsV2Response page = page(
                    Entry.parentOf(siblings.getFirst()),
                    request -> request.continuationToken(token)
                            .startAfter(token == null ? first.substring(0, first.length() - 1) : null));
            String reached = page.contents().isEmpty()
                    ? first
                    : page.contents().getLast().key();
            boolean beyond = !reached.startsWith(last) && keyOrder.compare(reached, last) > 0;
            return new RecursiveListing.Page(files(page), beyond ? null : page.nextContinuationToken());
        });
    }

    private List<Entry> files(ListObjectsV2Response page) {
        int skipped = prefix("").length();
        return page.contents().stream()
                .filter(object -> !object.key().endsWith("/"))
                .map(object -> S3Storage.file(object.key().substring(skipped), object.size(), object.lastModified()))
                .toList();
    }
}
