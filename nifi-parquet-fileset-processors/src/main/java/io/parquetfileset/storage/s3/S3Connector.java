package io.parquetfileset.storage.s3;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Credentials;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.InstanceProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleCredentialsProvider;
import software.amazon.awssdk.utils.SdkAutoCloseable;

/** An S3 client made from the given credentials alone, never from profiles or the environment. */
public final class S3Connector implements AutoCloseable {
    /** For a request without a large body, all its retries included. */
    static final Duration DEADLINE = Duration.ofSeconds(20);

    private static final int ATTEMPTS = 8;
    private static final ProfileFile NO_PROFILES = ProfileFile.aggregator().build();

    final S3Client s3;
    private final Deque<SdkAutoCloseable> parts = new ArrayDeque<>();

    public S3Connector(Credentials.S3 given) {
        SdkHttpClient http = own(ApacheHttpClient.builder()
                // Each processor bounds its own requests, and one that stalls must not take the others' connections.
                .maxConnections(4096)
                .connectionTimeout(Duration.ofSeconds(4))
                .socketTimeout(Duration.ofSeconds(15))
                .connectionAcquisitionTimeout(Duration.ofMinutes(2))
                .expectContinueEnabled(false)
                .build());
        AwsCredentialsProvider provider = given.accessKey().isEmpty()
                ? own(InstanceProfileCredentialsProvider.builder()
                        .profileFile(NO_PROFILES)
                        .build())
                : StaticCredentialsProvider.create(
                        given.sessionToken().isEmpty()
                                ? AwsBasicCredentials.create(given.accessKey(), given.secretKey())
                                : AwsSessionCredentials.create(
                                        given.accessKey(), given.secretKey(), given.sessionToken()));
        if (!given.roleArn().isEmpty()) {
            StsClient sts = own(configure(StsClient.builder().httpClient(http), given, provider, DEADLINE)
                    .build());
            provider = own(StsAssumeRoleCredentialsProvider.builder()
                    .stsClient(sts)
                    .refreshRequest(request -> request.roleArn(given.roleArn())
                            .roleSessionName("nifi-parquet-fileset")
                            .externalId(given.externalId().isEmpty() ? null : given.externalId()))
                    .build());
        }
        // Pages carry their own checksums, and not every store that speaks S3 knows the newer ones of the protocol.
        s3 = own(configure(S3Client.builder().httpClient(http), given, provider, null)
                .forcePathStyle(!given.endpoint().isEmpty())
                .crossRegionAccessEnabled(given.endpoint().isEmpty())
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .build());
    }

    private static <B extends AwsClientBuilder<B, ?>> B configure(
            B builder, Credentials.S3 given, AwsCredentialsProvider provider, @Nullable Duration deadline) {
        builder.region(Region.of(given.region()))
                .credentialsProvider(provider)
                .overrideConfiguration(settings -> settings.defaultProfileFile(NO_PROFILES)
                        .apiCallTimeout(deadline)
                        .retryStrategy(AwsRetryStrategy.standardRetryStrategy().toBuilder()
                                .maxAttempts(ATTEMPTS)
                                .circuitBreakerEnabled(false)
                                .backoffStrategy(
                                        BackoffStrategy.exponentialDelay(Duration.ofMillis(100), Duration.ofSeconds(2)))
                                .throttlingBackoffStrategy(
                                        BackoffStrategy.exponentialDelay(Duration.ofMillis(300), Duration.ofSeconds(4)))
                                .build()));
        return given.endpoint().isEmpty() ? builder : builder.endpointOverride(URI.create(given.endpoint()));
    }

    /** Few keys may list buckets, but only valid ones are told so. */
    public static void logIn(Credentials.S3 given) {
        try (S3Connector connector = new S3Connector(given)) {
            connector.s3.listBuckets(request -> request.overrideConfiguration(call -> call.apiCallTimeout(DEADLINE)));
        } catch (software.amazon.awssdk.services.s3.model.S3Exception e) {
            if (e.awsErrorDetails() == null
                    || !"AccessDenied".equals(e.awsErrorDetails().errorCode())) {
                throw new FileSetException(
                        e.awsErrorDetails() == null
                                ? "Refused"
                                : e.awsErrorDetails().errorCode(),
                        e);
            }
        }
    }

    private <T extends SdkAutoCloseable> T own(T part) {
        parts.push(part);
        return part;
    }

    @Override
    public void close() {
        parts.forEach(SdkAutoCloseable::close);
    }
}
