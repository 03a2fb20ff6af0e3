package io.parquetfileset.storage.azure;

import io.parquetfileset.storage.Credentials;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Location;
import io.parquetfileset.storage.RecursiveListing;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.azurebfs.AzureBlobFileSystem;
import org.apache.hadoop.fs.azurebfs.AzureBlobFileSystemStore;
import org.apache.hadoop.fs.azurebfs.constants.FSOperationType;
import org.apache.hadoop.fs.azurebfs.contracts.exceptions.AbfsRestOperationException;
import org.apache.hadoop.fs.azurebfs.services.AbfsHttpHeader;
import org.apache.hadoop.fs.azurebfs.services.AbfsJdkHttpOperation;
import org.apache.hadoop.fs.azurebfs.services.ListResponseData;
import org.apache.hadoop.fs.azurebfs.services.SharedKeyCredentials;
import org.apache.hadoop.fs.azurebfs.services.VersionedFileStatus;
import org.apache.hadoop.fs.azurebfs.utils.TracingContext;
import org.apache.hadoop.fs.azurebfs.utils.TracingHeaderFormat;
import org.jspecify.annotations.Nullable;

/** What Hadoop's FileSystem has no way to ask of Azure, or to leave out. */
final class AbfsCalls {
    private static final int PAGE_ENTRIES = 5000;

    /** Listing this many entries costs about as much as the one request that a folder would otherwise take. */
    private static final int ENTRIES_PER_FOLDER = 20;

    private AbfsCalls() {}

    static @Nullable String tag(FileStatus status) {
        return status instanceof VersionedFileStatus versioned ? versioned.getEtag() : null;
    }

    /** With this, opening a file takes no request, and each read is on condition that it is still as it was listed. */
    static FileStatus status(Path path, Entry file) {
        return new VersionedFileStatus(
                null, null, null, false, file.size(), false, 1, 0, file.modified(), path, file.tag(), null);
    }

    /** Asks the blob host, since a flat account's dfs host is often closed. A refusal is left to the next call to report. */
    static boolean isHierarchical(AzureBlobFileSystem abfs, Location location, Credentials credentials)
            throws IOException {
        String[] authority = location.authority().split("@", 2);
        boolean token = credentials instanceof Credentials.AzureIdentity;
        URI url = URI.create("%s://%s/%s?restype=account&comp=properties%s"
                .formatted(
                        location.loopback() && !token ? "http" : "https",
                        authority[1],
                        authority[0],
                        credentials instanceof Credentials.AzureSas sas ? "&" + sas.token() : ""));
        for (int attempt = 1; ; attempt++) {
            AbfsJdkHttpOperation call = new AbfsJdkHttpOperation(
                    url.toURL(),
                    "GET",
                    List.of(new AbfsHttpHeader("x-ms-version", "2019-12-12")),
                    Duration.ofSeconds(4),
                    Duration.ofSeconds(15),
                    abfs.getAbfsStore().getClient());
            if (token) {
                call.setRequestProperty(
                        "Authorization", abfs.getAbfsStore().getClient().getAccessToken());
            } else if (credentials instanceof Credentials.AzureKey key) {
                new SharedKeyCredentials(key.account(), key.key()).signRequest(call, 0);
            }
            call.processResponse(null, 0, 0);
            if (call.getStatusCode() < 500 && call.getStatusCode() != 429) {
                return Boolean.parseBoolean(call.getResponseHeader("x-ms-is-hns-enabled"));
            }
            if (attempt == 6) {
                throw new IOException("The account answers " + call.getStatusCode());
            }
            LockSupport.parkNanos(Duration.ofMillis(100L << attempt).toNanos());
        }
    }

    /** The HTTP status behind a fault, or 0. */
    static int status(Exception fault) {
        return ExceptionUtils.throwableOfType(fault, AbfsRestOperationException.class)
                        instanceof AbfsRestOperationException reply
                ? reply.getStatusCode()
                : 0;
    }

    static @Nullable Map<String, List<Entry>> listRecursively(
            AzureBlobFileSystem abfs, Path parent, List<String> siblings, Function<FileStatus, Entry> entry)
            throws IOException {
        AzureBlobFileSystemStore store = abfs.getAbfsStore();
        int affordable = ENTRIES_PER_FOLDER * siblings.size();
        try {
            return RecursiveListing.list(siblings, Math.ceilDiv(affordable, PAGE_ENTRIES), token -> {
                ListResponseData page = store.getClient()
                        .listPath(
                                store.getRelativePath(parent),
                                true,
                                Math.min(affordable, PAGE_ENTRIES),
                                token,
                                new TracingContext(
                                        "", "", FSOperationType.LISTSTATUS, TracingHeaderFormat.ALL_ID_FORMAT, null),
                                abfs.getUri());
                String next = page.getContinuationToken();
                return new RecursiveListing.Page(
                        page.getFileStatusList().stream().map(entry).toList(),
                        next == null || next.isEmpty() ? null : next);
            });
        } catch (AbfsRestOperationException e) {
            // A folder that is closed to this user, or has just gone, may be none of the wanted ones.
            if (e.getStatusCode() == 403 || e.getStatusCode() == 404) {
                return null;
            }
            throw e;
        }
    }
}
