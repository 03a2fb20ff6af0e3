package io.parquetfileset.services;

import io.parquetfileset.catalog.Catalog;
import io.parquetfileset.catalog.HiveMetastore;
import io.parquetfileset.catalog.MetastoreCatalog;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import java.net.URI;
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

@Tags({"parquet", "catalog", "hive", "metastore", "table", "schema", "registry", "kerberos"})
@CapabilityDescription(
        "The Parquet, Delta and Iceberg tables of a Hive metastore, with their registered partitions. It is also a schema registry, in which a schema's name is its table's, such as sales.orders.")
@Restricted(
        restrictions =
                @Restriction(
                        requiredPermission = RequiredPermission.ACCESS_KEYTAB,
                        explanation = KerberosProperties.KEYTAB_ACCESS))
@UseCase(
        description = "Give a record reader a table's schema",
        configuration =
                "Set Metastore URIs. On the reader, choose this service as Schema Registry, and set Schema Name to the table.")
public final class HiveMetastoreCatalog extends CatalogService {
    static final PropertyDescriptor URIS = Descriptors.optional(
                    "Metastore URIs",
                    "One or more addresses, such as thrift://meta1:9083, thrift://meta2:9083. When one fails, the next is tried.")
            .required(true)
            .addValidator(Descriptors.parsedBy(HiveMetastoreCatalog::servers))
            .build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return Descriptors.concat(List.of(URIS), KerberosProperties.ALL);
    }

    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
        if (!KerberosProperties.isSet(context)) {
            return List.of();
        }
        return Descriptors.text(context, KerberosProperties.SERVICE_PRINCIPAL).matches(".+/.+")
                ? KerberosProperties.validate(context)
                : List.of(Descriptors.invalid(
                        KerberosProperties.SERVICE_PRINCIPAL.getName(),
                        "Kerberos needs one, such as hive/_HOST@EXAMPLE.ORG"));
    }

    private static List<URI> servers(String list) {
        List<URI> servers = Names.split(list).stream().map(URI::create).toList();
        if (servers.stream()
                .anyMatch(server ->
                        !"thrift".equals(server.getScheme()) || server.getHost() == null || server.getPort() < 0)) {
            throw new FileSetException("Each must be of the form thrift://host:port.");
        }
        return servers;
    }

    @Override
    Catalog open(ConfigurationContext context) {
        return new MetastoreCatalog(new HiveMetastore(
                servers(Descriptors.text(context, URIS)),
                KerberosProperties.isSet(context) ? KerberosProperties.credentials(context) : null));
    }
}
