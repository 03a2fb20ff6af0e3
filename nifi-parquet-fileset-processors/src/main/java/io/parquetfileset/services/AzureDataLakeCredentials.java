package io.parquetfileset.services;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Credentials;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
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

@Tags({"parquet", "azure", "adl", "abfs", "oauth", "credentials"})
@CapabilityDescription(
        "A service principal, a managed identity or a workload identity, for Azure's URLs and OneLake. Its tokens are sent to their storage hosts alone.")
@Restricted(
        restrictions =
                @Restriction(
                        requiredPermission = RequiredPermission.ACCESS_ENVIRONMENT_CREDENTIALS,
                        explanation = CredentialsService.OWN_IDENTITY))
@UseCase(
        description = "Reach Data Lake Storage as a service principal",
        configuration = "Set Tenant ID, Client ID and Client Secret, and give that principal a Storage Blob Data role.")
public final class AzureDataLakeCredentials extends CredentialsService {
    private static final String BY_SECRET = "Client Secret";
    private static final String MANAGED = "Managed Identity";
    private static final String WORKLOAD = "Workload Identity";

    static final PropertyDescriptor SOURCE = Descriptors.choice(
                    "Credentials Source",
                    "Where tokens come from.",
                    Descriptors.value(BY_SECRET, "A service principal's secret. The only source for adl URLs."),
                    Descriptors.value(MANAGED, "The identity of the virtual machine."),
                    Descriptors.value(
                            WORKLOAD, "The identity of an AKS service account, from AZURE_FEDERATED_TOKEN_FILE."))
            .build();
    static final PropertyDescriptor TENANT = Descriptors.optional(
                    "Tenant ID",
                    "The directory that the application is registered in, as a GUID or a domain. For Workload Identity, AZURE_TENANT_ID when unset.")
            .addValidator(StandardValidators.createRegexMatchingValidator(Pattern.compile("[\\w.-]+")))
            .dependsOn(SOURCE, BY_SECRET, WORKLOAD)
            .build();
    static final PropertyDescriptor CLIENT = Descriptors.optional(
                    "Client ID",
                    "The application's identifier, a GUID. When unset, the system-assigned Managed Identity, or AZURE_CLIENT_ID for Workload Identity.")
            .build();
    static final PropertyDescriptor SECRET = Descriptors.optional(
                    "Client Secret", "The value of one of the application's secrets.")
            .required(true)
            .sensitive(true)
            .dependsOn(SOURCE, BY_SECRET)
            .build();
    static final PropertyDescriptor IDENTITY_ENDPOINT = Descriptors.withDefault(
                    "Identity Endpoint",
                    "http://169.254.169.254/metadata/identity/oauth2/token",
                    "Where the machine gives out its tokens.")
            .addValidator(StandardValidators.URL_VALIDATOR)
            .dependsOn(SOURCE, MANAGED)
            .build();
    static final PropertyDescriptor AUTHORITY = Descriptors.withDefault(
                    "Authority Host",
                    "https://login.microsoftonline.com",
                    "Where tokens come from. A national cloud has its own, such as https://login.microsoftonline.us.")
            .addValidator(StandardValidators.createRegexMatchingValidator(
                    Pattern.compile("https://[\\w.:-]+/?|http://127\\.0\\.0\\.1:\\d+/?")))
            .dependsOn(SOURCE, BY_SECRET, WORKLOAD)
            .build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(SOURCE, TENANT, CLIENT, SECRET, AUTHORITY, IDENTITY_ENDPOINT);
    }

    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
        return Stream.of(TENANT, CLIENT)
                .filter(property -> Descriptors.text(context, SOURCE).equals(BY_SECRET)
                        && !context.getProperty(property).isSet())
                .map(property -> Descriptors.invalid(property.getName(), "a Client Secret needs it"))
                .toList();
    }

    @Override
    Credentials credentials(ConfigurationContext context) {
        String authority = Descriptors.text(context, AUTHORITY).replaceFirst("/?$", "/");
        String tenant = Descriptors.text(context, TENANT);
        String client = Descriptors.text(context, CLIENT);
        return switch (Descriptors.text(context, SOURCE)) {
            case MANAGED -> new Credentials.AzureManaged(Descriptors.text(context, IDENTITY_ENDPOINT), client);
            case WORKLOAD ->
                new Credentials.AzureWorkload(
                        authority,
                        tenant.isEmpty() ? environment("AZURE_TENANT_ID") : tenant,
                        client.isEmpty() ? environment("AZURE_CLIENT_ID") : client,
                        environment("AZURE_FEDERATED_TOKEN_FILE"));
            default ->
                new Credentials.AzureClient(
                        authority + tenant + "/oauth2/token", client, Descriptors.text(context, SECRET));
        };
    }

    private static String environment(String name) {
        if (System.getenv(name) instanceof String value) {
            return value;
        }
        throw new FileSetException(
                "Workload Identity needs %s in NiFi's environment. Check the pod's service account and labels."
                        .formatted(name));
    }
}
