package io.parquetfileset.services;

import io.parquetfileset.storage.Credentials;
import java.util.Collection;
import java.util.List;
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

@Tags({"parquet", "hdfs", "kerberos", "credentials"})
@CapabilityDescription(
        "A Kerberos login for hdfs and webhdfs URLs, renewed before its ticket expires. Each service is its own identity, and clusters without Kerberos keep working beside it.")
@Restricted(
        restrictions =
                @Restriction(
                        requiredPermission = RequiredPermission.ACCESS_KEYTAB,
                        explanation = KerberosProperties.KEYTAB_ACCESS))
@UseCase(
        description = "Read a secured HDFS as another user",
        configuration = "Set Client Principal and Keytab here, and Impersonated User on the processor.")
public final class KerberosStorageCredentials extends CredentialsService {
    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return KerberosProperties.ALL;
    }

    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
        return KerberosProperties.validate(context);
    }

    @Override
    Credentials credentials(ConfigurationContext context) {
        return KerberosProperties.credentials(context);
    }
}
