package io.parquetfileset.services;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Credentials;
import io.parquetfileset.storage.S3Options;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.nifi.annotation.behavior.Restricted;
import org.apache.nifi.annotation.behavior.Restriction;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.RequiredPermission;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.processor.util.StandardValidators;
import org.apache.nifi.proxy.ProxyConfiguration;
import org.apache.nifi.proxy.ProxyConfigurationService;
import org.apache.nifi.ssl.SSLContextProvider;
import org.jspecify.annotations.Nullable;

@Tags({"parquet", "s3", "aws", "credentials"})
@CapabilityDescription(
        "Credentials for s3 and s3a URLs: keys, or the role of the machine, the container or the pod, optionally used to assume another role. Only the chosen source is used.")
@Restricted(
        restrictions =
                @Restriction(
                        requiredPermission = RequiredPermission.ACCESS_ENVIRONMENT_CREDENTIALS,
                        explanation = CredentialsService.OWN_IDENTITY))
@UseCase(
        description = "Reach a store that speaks S3",
        configuration = "Set the keys, and Endpoint to its address. For AWS itself, leave Endpoint unset.")
public final class S3StorageCredentials extends CredentialsService {
    private static final String KEYS = "Access Key";
    static final PropertyDescriptor SOURCE = Descriptors.choice(
                    "Credentials Source",
                    "Where the credentials come from.",
                    Descriptors.value(KEYS, "The keys below."),
                    Descriptors.value("IAM Role", "The machine's role, from its metadata service."),
                    Descriptors.value(
                            "Web Identity",
                            "The role of an EKS service account, from AWS_ROLE_ARN and AWS_WEB_IDENTITY_TOKEN_FILE."),
                    Descriptors.value(
                            "Container",
                            "The role of an ECS task or of EKS Pod Identity, from the address in NiFi's environment."))
            .build();
    static final PropertyDescriptor ACCESS_KEY = Descriptors.optional(
                    "Access Key ID", "The key's identifier, such as AKIA...")
            .required(true)
            .dependsOn(SOURCE, KEYS)
            .build();
    static final PropertyDescriptor SECRET_KEY = Descriptors.optional("Secret Access Key", "The key's secret.")
            .required(true)
            .sensitive(true)
            .dependsOn(SOURCE, KEYS)
            .build();
    static final PropertyDescriptor SESSION_TOKEN = Descriptors.optional(
                    "Session Token", "The token that comes with temporary keys.")
            .sensitive(true)
            .dependsOn(SOURCE, KEYS)
            .build();
    static final PropertyDescriptor ROLE = Descriptors.optional(
                    "Assume Role ARN",
                    "A role to assume with those credentials, such as arn:aws:iam::123456789012:role/reader.")
            .build();
    static final PropertyDescriptor EXTERNAL_ID = Descriptors.optional(
                    "External ID", "The value that the role's trust policy asks for.")
            .sensitive(true)
            .dependsOn(ROLE)
            .build();
    static final PropertyDescriptor REGION = Descriptors.withDefault(
                    "Region",
                    S3Options.DEFAULT_REGION,
                    "The bucket's region, such as eu-west-1. On AWS, a bucket elsewhere is found from here.")
            .build();
    static final PropertyDescriptor ENDPOINT = Descriptors.optional(
                    "Endpoint",
                    "The address of a store that speaks S3, such as https://minio.example.org:9000. Requests are then path-style, and roles are assumed there too.")
            .addValidator(StandardValidators.URL_VALIDATOR)
            .build();

    /** S3's own names. */
    private static final Map<String, String> ENCRYPTIONS =
            Map.of("SSE-S3", "AES256", "SSE-KMS", "aws:kms", "DSSE-KMS", "aws:kms:dsse");

    static final PropertyDescriptor ENCRYPTION = Descriptors.optional(
                    "Server Side Encryption",
                    "What each upload asks for, where a bucket's policy demands it. When unset, SSE-KMS if KMS Key ID is set, and else the bucket's default.")
            .allowableValues(
                    Descriptors.value("SSE-S3", "With S3's own keys."),
                    Descriptors.value("SSE-KMS", "With a KMS key."),
                    Descriptors.value("DSSE-KMS", "Twice over, with a KMS key."))
            .build();
    static final PropertyDescriptor KMS_KEY = Descriptors.optional(
                    "KMS Key ID",
                    "The key for new objects, as its ARN, ID or alias. When unset, the account's aws/s3 key.")
            .build();
    static final PropertyDescriptor REQUESTER_PAYS = Descriptors.flag(
                    "Requester Pays",
                    false,
                    "Whether this account agrees to pay for requests.",
                    "It does, as some buckets demand.",
                    "The bucket's owner pays.")
            .build();
    static final PropertyDescriptor PROXY = Descriptors.optional(
                    "Proxy Configuration Service", "An HTTP proxy for S3, the token service and Glue.")
            .identifiesControllerService(ProxyConfigurationService.class)
            .build();
    static final PropertyDescriptor TLS = Descriptors.optional(
                    "SSL Context Service", "The certificates to trust, and to show, in place of the JVM's.")
            .identifiesControllerService(SSLContextProvider.class)
            .build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(
                SOURCE,
                ACCESS_KEY,
                SECRET_KEY,
                SESSION_TOKEN,
                REGION,
                ENDPOINT,
                ROLE,
                EXTERNAL_ID,
                KMS_KEY,
                ENCRYPTION,
                REQUESTER_PAYS,
                PROXY,
                TLS);
    }

    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
        return context.getProperty(KMS_KEY).isSet()
                        && Descriptors.text(context, ENCRYPTION).equals("SSE-S3")
                ? List.of(Descriptors.invalid(KMS_KEY.getName(), "SSE-S3 uses no KMS key"))
                : List.of();
    }

    @Override
    Credentials credentials(ConfigurationContext context) {
        String kmsKey = Descriptors.text(context, KMS_KEY);
        return new Credentials.S3(
                switch (Descriptors.text(context, SOURCE)) {
                    case KEYS -> Credentials.S3.Source.KEYS;
                    case "IAM Role" -> Credentials.S3.Source.INSTANCE;
                    case "Container" -> Credentials.S3.Source.CONTAINER;
                    default -> Credentials.S3.Source.WEB_IDENTITY;
                },
                Descriptors.text(context, ACCESS_KEY),
                Descriptors.text(context, SECRET_KEY),
                Descriptors.text(context, SESSION_TOKEN),
                Descriptors.text(context, ROLE),
                Descriptors.text(context, EXTERNAL_ID),
                new S3Options(
                        Descriptors.text(context, REGION),
                        Descriptors.text(context, ENDPOINT),
                        ENCRYPTIONS.getOrDefault(
                                Descriptors.text(context, ENCRYPTION), kmsKey.isEmpty() ? "" : "aws:kms"),
                        kmsKey,
                        Descriptors.isOn(context, REQUESTER_PAYS),
                        context.getProperty(PROXY).isSet()
                                ? proxy(context.getProperty(PROXY)
                                        .asControllerService(ProxyConfigurationService.class)
                                        .getConfiguration())
                                : null,
                        context.getProperty(TLS).isSet()
                                ? context.getProperty(TLS)
                                        .asControllerService(SSLContextProvider.class)
                                        .createContext()
                                : null));
    }

    private static S3Options.@Nullable Proxy proxy(ProxyConfiguration given) {
        return switch (given.getProxyType()) {
            case DIRECT -> null;
            case HTTP ->
                new S3Options.Proxy(
                        given.getProxyServerHost(),
                        given.getProxyServerPort(),
                        requireNonNullElse(given.getProxyUserName(), ""),
                        requireNonNullElse(given.getProxyUserPassword(), ""));
            case SOCKS -> throw new FileSetException("AWS's client cannot use a SOCKS proxy. Choose an HTTP one.");
        };
    }
}
