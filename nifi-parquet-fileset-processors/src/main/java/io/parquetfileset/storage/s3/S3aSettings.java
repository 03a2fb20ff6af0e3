package io.parquetfileset.storage.s3;

import static java.util.stream.Collectors.joining;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.storage.Access;
import io.parquetfileset.storage.S3Options;
import io.parquetfileset.storage.hadoop.HadoopConfigurations;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.s3a.Constants;
import org.apache.hadoop.fs.s3a.S3AEncryptionMethods;
import org.apache.hadoop.fs.s3a.S3AUtils;
import org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider;
import org.apache.hadoop.fs.s3a.TemporaryAWSCredentialsProvider;
import org.apache.hadoop.fs.s3a.auth.CredentialProviderListFactory;
import org.apache.hadoop.fs.s3a.auth.delegation.EncryptionSecrets;
import org.apache.hadoop.security.alias.CredentialProviderFactory;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.util.AwsHostNameUtils;
import software.amazon.awssdk.regions.Region;

/** What the {@code fs.s3a} settings in Hadoop Configuration Resources say of one bucket. */
final class S3aSettings {
    /** S3A would go on to the environment and the machine, which here serve only where the files name their providers. */
    private static final Map<String, String> PREFERRED = Map.of(
            Constants.AWS_CREDENTIALS_PROVIDER,
                    TemporaryAWSCredentialsProvider.NAME + "," + SimpleAWSCredentialsProvider.NAME,
            Constants.MAX_ERROR_RETRIES, "1",
            Constants.RETRY_LIMIT, "1",
            Constants.ESTABLISH_TIMEOUT, "4s");

    /** To ignore one of these would write in the clear, or act as someone else. */
    private static final List<String> UNSUPPORTED =
            List.of("fs.s3a.delegation.token.binding", Constants.CUSTOM_SIGNERS, "fs.s3a.accesspoint.arn");

    private final String bucket;
    private final Configuration settings;
    private final EncryptionSecrets encryption;
    private final String encryptionName;

    S3aSettings(Access access, String bucket) throws IOException {
        this.bucket = bucket;
        settings = S3AUtils.propagateBucketOptions(HadoopConfigurations.of(access, PREFERRED, Map.of()), bucket);
        String keyStores = Stream.of(
                        Constants.S3A_SECURITY_CREDENTIAL_PROVIDER_PATH,
                        CredentialProviderFactory.CREDENTIAL_PROVIDER_PATH)
                .flatMap(name -> settings.getTrimmedStringCollection(name).stream())
                .collect(joining(","));
        if (!keyStores.isEmpty()) {
            settings.set(CredentialProviderFactory.CREDENTIAL_PROVIDER_PATH, keyStores);
        }
        for (String name : UNSUPPORTED) {
            if (!text(name).isEmpty()) {
                throw unsupported(name);
            }
        }
        encryption = S3AUtils.buildEncryptionSecrets(bucket, settings);
        encryptionName = nameOf(encryption);
    }

    private static FileSetException unsupported(String what) {
        return new FileSetException(
                "[%s] in Hadoop Configuration Resources is not supported. Give files without it.".formatted(what));
    }

    private String text(String name) {
        return settings.getTrimmed(name, "");
    }

    AwsCredentialsProvider identity() throws IOException {
        return CredentialProviderListFactory.createAWSCredentialProviderList(URI.create("s3a://" + bucket), settings);
    }

    boolean pathStyle() {
        return settings.getBoolean(Constants.PATH_STYLE_ACCESS, false);
    }

    /** The service's options, and these settings for those that it leaves open. */
    S3Options beneath(S3Options own) throws IOException {
        String endpoint = own.endpoint().isEmpty() ? endpoint() : own.endpoint();
        boolean encrypts = !own.encryption().isEmpty();
        return new S3Options(
                own.endpoint().isEmpty() && own.region().equals(S3Options.DEFAULT_REGION)
                        ? region(endpoint)
                        : own.region(),
                endpoint,
                encrypts ? own.encryption() : encryptionName,
                encrypts ? own.kmsKey() : encryptionName.contains("kms") ? encryption.getEncryptionKey() : "",
                own.requesterPays() || settings.getBoolean(Constants.ALLOW_REQUESTER_PAYS, false),
                own.proxy() != null ? own.proxy() : proxy(),
                own.tls());
    }

    private String endpoint() {
        String endpoint = text(Constants.ENDPOINT);
        if (endpoint.isEmpty() || endpoint.endsWith(Constants.CENTRAL_ENDPOINT)) {
            return "";
        }
        return endpoint.contains("://")
                ? endpoint
                : (settings.getBoolean(Constants.SECURE_CONNECTIONS, true) ? "https://" : "http://") + endpoint;
    }

    private String region(String endpoint) {
        return !text(Constants.AWS_REGION).isEmpty()
                ? text(Constants.AWS_REGION)
                : Optional.ofNullable(URI.create(endpoint).getHost())
                        .flatMap(host -> AwsHostNameUtils.parseSigningRegion(host, "s3"))
                        .map(Region::id)
                        .orElse(S3Options.DEFAULT_REGION);
    }

    private static String nameOf(EncryptionSecrets encryption) {
        return switch (encryption.getEncryptionMethod()) {
            case NONE, SSE_C -> "";
            case SSE_S3 -> "AES256";
            case SSE_KMS -> "aws:kms";
            case DSSE_KMS -> "aws:kms:dsse";
            case CSE_KMS, CSE_CUSTOM -> throw unsupported(encryption.getEncryptionAlgorithm());
        };
    }

    private S3Options.@Nullable Proxy proxy() throws IOException {
        if (settings.getBoolean(Constants.PROXY_SECURED, false)) {
            throw unsupported(Constants.PROXY_SECURED);
        }
        return text(Constants.PROXY_HOST).isEmpty()
                ? null
                : new S3Options.Proxy(
                        text(Constants.PROXY_HOST),
                        settings.getInt(Constants.PROXY_PORT, 80),
                        S3AUtils.lookupPassword(bucket, settings, Constants.PROXY_USERNAME),
                        S3AUtils.lookupPassword(bucket, settings, Constants.PROXY_PASSWORD));
    }

    /** Adds what only these settings can ask for. {@code own} is the service's options. */
    void addTo(ObjectHeaders headers, S3Options own) {
        // S3A spells these as the SDK once did, as in BucketOwnerFullControl.
        headers.onCreation("x-amz-acl", Names.fold(text(Constants.CANNED_ACL).replaceAll("(?<=[a-z])(?=[A-Z])", "-")));
        headers.onCreation("x-amz-storage-class", text(Constants.STORAGE_CLASS).toUpperCase(Locale.ROOT));
        if (own.encryption().isEmpty() && encryption.getEncryptionMethod() == S3AEncryptionMethods.SSE_C) {
            headers.encryptWith(encryption.getEncryptionKey());
        } else if (own.encryption().isEmpty() && encryptionName.contains("kms")) {
            headers.onCreation(ObjectHeaders.ENCRYPTION + "-context", encryption.getEncryptionContext());
        }
    }
}
