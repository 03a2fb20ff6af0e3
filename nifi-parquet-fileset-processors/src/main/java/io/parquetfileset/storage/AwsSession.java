package io.parquetfileset.storage;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.schema.FileSetException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.apache.http.conn.ssl.SSLConnectionSocketFactory;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider;
import software.amazon.awssdk.auth.credentials.InstanceProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.SdkSystemSetting;
import software.amazon.awssdk.core.client.builder.SdkSyncClientBuilder;
import software.amazon.awssdk.core.client.config.ClientOverrideConfiguration;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.http.apache.ProxyConfiguration;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleCredentialsProvider;
import software.amazon.awssdk.services.sts.auth.StsWebIdentityTokenFileCredentialsProvider;
import software.amazon.awssdk.utils.SdkAutoCloseable;

/** One identity and its connections, from which clients of AWS's services are made. Nothing comes from profiles. */
public final class AwsSession implements AutoCloseable {
    /** For a request without a large body, all its retries included. */
    public static final Duration DEADLINE = Duration.ofSeconds(20);

    private static final int ATTEMPTS = 8;
    private static final String SESSION_NAME = "nifi-parquet-fileset";
    private static final ProfileFile NO_PROFILES = ProfileFile.aggregator().build();

    private final Deque<SdkAutoCloseable> parts = new ArrayDeque<>();
    private final S3Options options;
    private final SdkHttpClient http;
    private @Nullable AwsCredentialsProvider identity;

    public AwsSession(S3Options options) {
        this.options = options;
        ApacheHttpClient.Builder builder = ApacheHttpClient.builder()
                // Each processor bounds its own requests, and one that stalls must not take the others' connections.
                .maxConnections(4096)
                .connectionTimeout(Duration.ofSeconds(4))
                .socketTimeout(Duration.ofSeconds(15))
                .connectionAcquisitionTimeout(Duration.ofMinutes(2))
                .expectContinueEnabled(false);
        if (options.proxy() instanceof S3Options.Proxy proxy) {
            builder.proxyConfiguration(ProxyConfiguration.builder()
                    .preemptiveBasicAuthenticationEnabled(!proxy.user().isEmpty())
                    .useSystemPropertyValues(false)
                    .useEnvironmentVariableValues(false)
                    .endpoint(URI.create("http://" + proxy))
                    .username(proxy.user().isEmpty() ? null : proxy.user())
                    .password(proxy.user().isEmpty() ? null : proxy.password())
                    .build());
        }
        if (options.tls() != null) {
            builder.socketFactory(new SSLConnectionSocketFactory(options.tls()));
        }
        http = own(builder.build());
    }

    public static AwsSession of(Credentials.S3 given) {
        return of(given, given.options());
    }

    public static AwsSession of(Credentials.S3 given, S3Options options) {
        AwsSession session = new AwsSession(options);
        try {
            session.actAs(session.source(given));
            if (!given.roleArn().isEmpty()) {
                session.actAs(StsAssumeRoleCredentialsProvider.builder()
                        .stsClient(session.tokenService())
                        .refreshRequest(request -> request.roleArn(given.roleArn())
                                .roleSessionName(SESSION_NAME)
                                .externalId(given.externalId().isEmpty() ? null : given.externalId()))
                        .build());
            }
            return session;
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    /** For the clients that are made from now on. */
    public void actAs(AwsCredentialsProvider provider) {
        identity = provider;
        if (provider instanceof SdkAutoCloseable closeable) {
            own(closeable);
        }
    }

    private AwsCredentialsProvider source(Credentials.S3 given) {
        return switch (given.source()) {
            case KEYS ->
                StaticCredentialsProvider.create(
                        given.sessionToken().isEmpty()
                                ? AwsBasicCredentials.create(given.accessKey(), given.secretKey())
                                : AwsSessionCredentials.create(
                                        given.accessKey(), given.secretKey(), given.sessionToken()));
            case INSTANCE ->
                InstanceProfileCredentialsProvider.builder()
                        .profileFile(NO_PROFILES)
                        .build();
            case CONTAINER -> ContainerCredentialsProvider.builder().build();
            case WEB_IDENTITY -> {
                if (SdkSystemSetting.AWS_WEB_IDENTITY_TOKEN_FILE
                                .getStringValue()
                                .isEmpty()
                        || SdkSystemSetting.AWS_ROLE_ARN.getStringValue().isEmpty()) {
                    throw new FileSetException(
                            "Web Identity needs AWS_WEB_IDENTITY_TOKEN_FILE and AWS_ROLE_ARN in NiFi's environment. Check the pod's service account.");
                }
                yield StsWebIdentityTokenFileCredentialsProvider.builder()
                        .stsClient(tokenService())
                        .build();
            }
        };
    }

    /** A store that speaks S3 gives out its own tokens, while each of AWS's services has its own address. */
    private StsClient tokenService() {
        return client(
                StsClient.builder(),
                isAws(options.endpoint()) ? "" : options.endpoint(),
                call -> call.apiCallTimeout(DEADLINE));
    }

    private static boolean isAws(String endpoint) {
        return endpoint.isEmpty()
                || endpoint.matches("(?i)https?://[^/]+\\.(amazonaws\\.com(\\.cn)?|api\\.aws)(:\\d+)?/?");
    }

    /** The client is closed with this session. Without an {@code endpoint}, it is AWS's own for the region. */
    public <B extends AwsClientBuilder<B, C> & SdkSyncClientBuilder<B, C>, C extends SdkAutoCloseable> C client(
            B builder, String endpoint, Consumer<ClientOverrideConfiguration.Builder> settings) {
        builder.httpClient(http);
        builder.region(Region.of(options.region()));
        builder.credentialsProvider(
                identity != null
                        ? identity
                        : software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider.create());
        builder.overrideConfiguration(all -> settings.accept(all.defaultProfileFile(NO_PROFILES)
                .retryStrategy(AwsRetryStrategy.standardRetryStrategy().toBuilder()
                        .maxAttempts(ATTEMPTS)
                        .circuitBreakerEnabled(false)
                        .retryOnException(AwsSession::isRace)
                        .backoffStrategy(
                                BackoffStrategy.exponentialDelay(Duration.ofMillis(100), Duration.ofSeconds(2)))
                        .throttlingBackoffStrategy(
                                BackoffStrategy.exponentialDelay(Duration.ofMillis(300), Duration.ofSeconds(4)))
                        .build())));
        if (!endpoint.isEmpty()) {
            builder.endpointOverride(URI.create(endpoint));
        }
        return own(builder.build());
    }

    /** Of two conditional writes at once, S3 tells one to try again, and then tells it who won. */
    private static boolean isRace(Throwable fault) {
        return fault instanceof AwsServiceException refusal
                && codeOf(refusal).matches("ConditionalRequestConflict|OperationAborted");
    }

    /** Empty where the reply has none. */
    public static String codeOf(AwsServiceException fault) {
        return fault.awsErrorDetails() == null
                ? ""
                : requireNonNullElse(fault.awsErrorDetails().errorCode(), "");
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
