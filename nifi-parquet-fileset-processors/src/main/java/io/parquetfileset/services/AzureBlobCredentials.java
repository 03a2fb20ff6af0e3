package io.parquetfileset.services;

import io.parquetfileset.storage.Credentials;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.processor.util.StandardValidators;

@Tags({"parquet", "azure", "blob", "wasb", "abfs", "credentials"})
@CapabilityDescription(
        "A storage account's key or a shared access signature, for wasb, wasbs, abfs and abfss URLs. They are sent to that account alone, and always over TLS.")
@UseCase(
        description = "Reach a container with a shared access signature",
        configuration = "Set Account Name and SAS Token, and choose this service as Storage Credentials.")
public final class AzureBlobCredentials extends CredentialsService {
    static final PropertyDescriptor ACCOUNT = Descriptors.optional(
                    "Account Name", "The storage account, such as contoso in contoso.blob.core.windows.net.")
            .required(true)
            .addValidator(StandardValidators.createRegexMatchingValidator(Pattern.compile("[a-z0-9]+")))
            .build();
    static final PropertyDescriptor KEY = Descriptors.optional(
                    "Account Key", "One of the account's access keys. Set this or SAS Token.")
            .sensitive(true)
            .build();
    static final PropertyDescriptor SAS = Descriptors.optional(
                    "SAS Token", "A shared access signature, such as sv=...&sig=... Set this or Account Key.")
            .sensitive(true)
            .build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(ACCOUNT, KEY, SAS);
    }

    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
        return context.getProperty(KEY).isSet() == context.getProperty(SAS).isSet()
                ? List.of(Descriptors.invalid(KEY.getName(), "exactly one of Account Key and SAS Token must be set"))
                : List.of();
    }

    @Override
    Credentials credentials(ConfigurationContext context) {
        return context.getProperty(KEY).isSet()
                ? new Credentials.AzureKey(Descriptors.text(context, ACCOUNT), Descriptors.text(context, KEY))
                : new Credentials.AzureSas(
                        Descriptors.text(context, ACCOUNT),
                        Descriptors.text(context, SAS).replaceFirst("^\\?", ""));
    }
}
