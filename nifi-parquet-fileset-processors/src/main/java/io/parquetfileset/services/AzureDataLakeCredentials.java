package io.parquetfileset.services;

import io.parquetfileset.storage.Credentials;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.processor.util.StandardValidators;

@Tags({"parquet", "azure", "adl", "abfs", "oauth", "credentials"})
@CapabilityDescription(
        "A service principal's client secret, for adl, abfs and abfss URLs. Its tokens are sent to Azure's storage hosts alone.")
@UseCase(
        description = "Reach Data Lake Storage as a service principal",
        configuration = "Set Tenant ID, Client ID and Client Secret, and give that principal a Storage Blob Data role.")
public final class AzureDataLakeCredentials extends CredentialsService {
    static final PropertyDescriptor TENANT = Descriptors.optional(
                    "Tenant ID", "The directory that the application is registered in, as a GUID or a domain.")
            .required(true)
            .addValidator(StandardValidators.createRegexMatchingValidator(Pattern.compile("[\\w.-]+")))
            .build();
    static final PropertyDescriptor CLIENT = Descriptors.optional("Client ID", "The application's identifier, a GUID.")
            .required(true)
            .build();
    static final PropertyDescriptor SECRET = Descriptors.optional(
                    "Client Secret", "The value of one of the application's secrets.")
            .required(true)
            .sensitive(true)
            .build();
    static final PropertyDescriptor AUTHORITY = Descriptors.withDefault(
                    "Authority Host",
                    "https://login.microsoftonline.com",
                    "Where tokens come from. A national cloud has its own, such as https://login.microsoftonline.us.")
            .addValidator(StandardValidators.createRegexMatchingValidator(
                    Pattern.compile("https://[\\w.:-]+/?|http://127\\.0\\.0\\.1:\\d+/?")))
            .build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(TENANT, CLIENT, SECRET, AUTHORITY);
    }

    @Override
    Credentials credentials(ConfigurationContext context) {
        return new Credentials.AzureClient(
                Descriptors.text(context, AUTHORITY).replaceFirst("/$", "") + "/" + Descriptors.text(context, TENANT)
                        + "/oauth2/token",
                Descriptors.text(context, CLIENT),
                Descriptors.text(context, SECRET));
    }
}
