package io.parquetfileset.storage;

import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * How S3 is reached, beside who we are. Unset texts are empty.
 *
 * @param encryption S3's name for how new objects are encrypted, such as {@code aws:kms}
 */
public record S3Options(
        String region,
        String endpoint,
        String encryption,
        String kmsKey,
        boolean requesterPays,
        @Nullable Proxy proxy,
        @Nullable SSLContext tls) {
    public static final String DEFAULT_REGION = "us-east-1";

    public static S3Options at(String endpoint) {
        return new S3Options(DEFAULT_REGION, endpoint, "", "", false, null, null);
    }

    public record Proxy(String host, int port, String user, String password) {
        @Override
        public String toString() {
            return host + ":" + port;
        }
    }
}
