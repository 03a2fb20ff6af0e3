package io.parquetfileset.services;

import io.parquetfileset.storage.Credentials;
import io.parquetfileset.storage.KerberosLogin;
import java.security.PrivilegedAction;
import java.util.List;
import java.util.stream.Stream;
import javax.security.auth.Subject;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.components.resource.ResourceCardinality;
import org.apache.nifi.components.resource.ResourceType;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.kerberos.KerberosUserService;
import org.apache.nifi.security.krb.KerberosUser;

/** The two ways to log in to Kerberos, for the services that can. */
final class KerberosProperties {
    static final PropertyDescriptor PRINCIPAL = Descriptors.optional(
                    "Client Principal",
                    "Who NiFi logs in as, such as nifi@EXAMPLE.ORG. Set this with Keytab, or set Kerberos User Service.")
            .build();
    static final PropertyDescriptor KEYTAB = Descriptors.optional(
                    "Keytab", "The file with that principal's keys, such as /etc/nifi/nifi.keytab.")
            .identifiesExternalResource(ResourceCardinality.SINGLE, ResourceType.FILE)
            .build();
    static final PropertyDescriptor USER_SERVICE = Descriptors.optional(
                    "Kerberos User Service",
                    "One of NiFi's own Kerberos services, in place of Client Principal and Keytab.")
            .identifiesControllerService(KerberosUserService.class)
            .build();
    static final PropertyDescriptor SERVICE_PRINCIPAL = Descriptors.optional(
                    "Service Principal",
                    "Who the server must prove to be, such as nn/_HOST@EXAMPLE.ORG, where _HOST stands for its host name.")
            .build();
    static final List<PropertyDescriptor> ALL = List.of(PRINCIPAL, KEYTAB, USER_SERVICE, SERVICE_PRINCIPAL);
    static final String KEYTAB_ACCESS = "Logs in with any keytab that NiFi's own user can read.";

    private KerberosProperties() {}

    static boolean isSet(PropertyContext context) {
        return Stream.of(PRINCIPAL, KEYTAB, USER_SERVICE)
                .anyMatch(property -> context.getProperty(property).isSet());
    }

    static List<ValidationResult> validate(ValidationContext context) {
        boolean byKeytab = context.getProperty(KEYTAB).isSet();
        boolean valid = byKeytab == context.getProperty(PRINCIPAL).isSet()
                && byKeytab != context.getProperty(USER_SERVICE).isSet();
        return valid
                ? List.of()
                : List.of(Descriptors.invalid(
                        PRINCIPAL.getName(), "set either Client Principal with Keytab, or Kerberos User Service"));
    }

    static Credentials.Kerberos credentials(ConfigurationContext context) {
        KerberosUser user = context.getProperty(USER_SERVICE).isSet()
                ? context.getProperty(USER_SERVICE)
                        .asControllerService(KerberosUserService.class)
                        .createKerberosUser()
                : null;
        KerberosLogin login = user == null
                ? new KerberosLogin(Descriptors.text(context, PRINCIPAL), Descriptors.text(context, KEYTAB))
                : new KerberosLogin(() -> {
                    if (user.isLoggedIn()) {
                        user.checkTGTAndRelogin();
                    } else {
                        user.login();
                    }
                    return user.doAs((PrivilegedAction<Subject>) Subject::current);
                });
        return new Credentials.Kerberos(login, Descriptors.text(context, SERVICE_PRINCIPAL));
    }
}
