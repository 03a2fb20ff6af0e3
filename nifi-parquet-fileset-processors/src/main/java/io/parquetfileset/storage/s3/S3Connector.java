package io.parquetfileset.storage.s3;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Access;
import io.parquetfileset.storage.AwsSession;
import io.parquetfileset.storage.Credentials;
import io.parquetfileset.storage.S3Options;
import java.io.IOException;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** An S3 client made from Storage Credentials and S3A's settings, of which the first wins. */
public final class S3Connector implements AutoCloseable {
    final S3Client s3;
    private final AwsSession session;

    S3Connector(Access access, String bucket) throws IOException {
        Credentials.S3 given = (Credentials.S3) access.credentials();
        S3aSettings s3a = access.hadoopResources().isEmpty() ? null : new S3aSettings(access, bucket);
        S3Options own = given == null ? S3Options.at("") : given.options();
        S3Options options = s3a == null ? own : s3a.beneath(own);
        ObjectHeaders headers = new ObjectHeaders(options);
        if (s3a != null) {
            s3a.addTo(headers, own);
        }
        if (given != null) {
            session = AwsSession.of(given, options);
        } else {
            software.amazon.awssdk.auth.credentials.AwsCredentialsProvider identity =
                    requireNonNull(s3a).identity();
            session = new AwsSession(options);
            session.actAs(identity);
        }
        // Pages carry their own checksums, and not every store that speaks S3 knows the newer ones of the protocol.
        s3 = session.client(
                S3Client.builder()
                        .addPlugin(LegacyMd5Plugin.create())
                        .forcePathStyle(!S3Storage.isDirectoryBucket(bucket)
                                && (!own.endpoint().isEmpty() || (s3a != null && s3a.pathStyle())))
                        .crossRegionAccessEnabled(options.endpoint().isEmpty())
                        .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                        .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED),
                options.endpoint(),
                settings -> settings.addExecutionInterceptor(headers));
    }

    /** Few keys may list buckets, but only valid ones are told so. */
    public static void logIn(Credentials.S3 given) throws IOException {
        try (S3Connector connector = new S3Connector(Access.with(given), "")) {
            connector.s3.listBuckets(
                    request -> request.overrideConfiguration(call -> call.apiCallTimeout(AwsSession.DEADLINE)));
        } catch (S3Exception e) {
            if (!AwsSession.codeOf(e).equals("AccessDenied")) {
                throw new FileSetException(AwsSession.codeOf(e), e);
            }
        }
    }

    @Override
    public void close() {
        session.close();
    }
}
