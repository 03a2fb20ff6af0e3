package io.parquetfileset.storage.s3;

import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.services.s3.S3Client;

/** An object as the body of a request, which takes no heap. Each try of the request fetches it anew. */
final class Download implements ContentStreamProvider, AutoCloseable {
    private final S3Client s3;
    private final String bucket;
    private final String key;
    private @Nullable ResponseInputStream<?> open;

    Download(S3Client s3, String bucket, String key) {
        this.s3 = s3;
        this.bucket = bucket;
        this.key = key;
    }

    /** The client asks for streams that it never reads, so nothing is fetched before the first byte is wanted. */
    @Override
    public InputStream newStream() {
        close();
        return new InputStream() {
            private @Nullable InputStream content;

            private InputStream content() {
                content = content != null ? content : fetch();
                return content;
            }

            @Override
            public int read() throws IOException {
                return content().read();
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                return content().read(into, offset, length);
            }
        };
    }

    private InputStream fetch() {
        open = s3.getObject(request -> request.bucket(bucket).key(key));
        return open;
    }

    /** Closing alone would fetch all that is left, and aborting alone would cost every copy its connection. */
    @Override
    public void close() {
        try (ResponseInputStream<?> last = open) {
            if (last != null && last.read() >= 0) {
                last.abort();
            }
        } catch (IOException | SdkException ignored) {
            // The request that read it tells of any fault.
        }
        open = null;
    }
}
