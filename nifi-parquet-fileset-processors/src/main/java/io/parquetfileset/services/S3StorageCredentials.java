package io.parquetfileset.services;

import io.parquetfileset.storage.Credentials;
import java.util.List;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.processor.util.StandardValidators;

@Tags({"parquet", "s3", "aws", "credentials"})
@CapabilityDescription(
        "Credentials for s3 and s3a URLs: keys or the machine's IAM role, optionally used to assume another role. Nothing is taken from profiles or the environment.")
@UseCase(
        description = "Reach a store that speaks S3",
        configuration = "Set the keys, and Endpoint to its address. For AWS itself, leave Endpoint unset.")
public final class S3StorageCredentials extends CredentialsService {
    private static final String KEYS = "Access Key";
    static final PropertyDescriptor SOURCE = Descriptors.choice(
                    "Credentials Source",
                    "Where the credentials come from.",
                    Descriptors.value(KEYS, "The keys below."),
                    Descriptors.value("IAM Role", "The machine's role, from its metadata service."))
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
                    "us-east-1",
                    "The bucket's region, such as eu-west-1. On AWS, a bucket elsewhere is found from here.")
            .build();
    static final PropertyDescriptor ENDPOINT = Descriptors.optional(
                    "Endpoint",
                    "The address of a store that speaks S3, such as https://minio.example.org:9000. Requests are then path-style, and roles are assumed there too.")
            .addValidator(StandardValidators.URL_VALIDATOR)
            .build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(SOURCE, ACCESS_KEY, SECRET_KEY, SESSION_TOKEN, REGION, ENDPOINT, ROLE, EXTERNAL_ID);
    }

    @Override
    Credentials credentials(ConfigurationContext context) {
        return new Credentials.S3(
                Descriptors.text(context, SOURCE).equals(KEYS) ? Descriptors.text(context, ACCESS_KEY) : "",
                Descriptors.text(context, SECRET_KEY),
                Descriptors.text(context, SESSION_TOKEN),
                Descriptors.text(context, ROLE),
                Descriptors.text(context, EXTERNAL_ID),
                Descriptors.text(context, REGION),
                Descriptors.text(context, ENDPOINT));
    }
}
