package io.parquetfileset.services;

import io.parquetfileset.catalog.Catalog;
import io.parquetfileset.catalog.RestCatalog;
import java.net.URI;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.processor.util.StandardValidators;

@Tags({"parquet", "catalog", "iceberg", "rest", "table", "schema", "registry"})
@CapabilityDescription(
        "The tables of an Iceberg REST catalog, for reading. It is also a schema registry, in which a schema's name is its table's, such as sales.orders.")
@UseCase(
        description = "Read an Iceberg table by its name",
        configuration =
                "Set URI, a Token or a client, and Storage Credentials. On ReadParquetFileSet, choose this service as Catalog, and set Table.")
public final class IcebergRestCatalog extends CatalogService {
    static final PropertyDescriptor URI = Descriptors.optional(
                    "URI", "The catalog's address, without /v1, such as https://catalog.example.org/api/catalog.")
            .required(true)
            .addValidator(StandardValidators.URL_VALIDATOR)
            .build();
    static final PropertyDescriptor WAREHOUSE = Descriptors.optional(
                    "Warehouse", "Which of the server's catalogs is meant, where it has several.")
            .build();
    static final PropertyDescriptor TOKEN = Descriptors.optional(
                    "Token", "A bearer token, in place of an OAuth client.")
            .sensitive(true)
            .build();
    static final PropertyDescriptor CLIENT = Descriptors.optional(
                    "Client ID", "An OAuth client, whose secret is exchanged for tokens.")
            .build();
    static final PropertyDescriptor SECRET = Descriptors.optional("Client Secret", "That client's secret.")
            .required(true)
            .sensitive(true)
            .dependsOn(CLIENT)
            .build();
    static final PropertyDescriptor TOKEN_ENDPOINT = Descriptors.optional(
                    "Token Endpoint", "Where that client gets its tokens. When unset, from the catalog itself.")
            .addValidator(StandardValidators.URL_VALIDATOR)
            .dependsOn(CLIENT)
            .build();
    static final PropertyDescriptor SCOPE = Descriptors.withDefault(
                    "Scope", "catalog", "What that client asks for, such as PRINCIPAL_ROLE:ALL.")
            .dependsOn(CLIENT)
            .build();
    static final PropertyDescriptor CREDENTIALS = Descriptors.optional(
                    "Storage Credentials", "For the tables' files, where a processor has none of its own.")
            .identifiesControllerService(StorageCredentials.class)
            .build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(URI, WAREHOUSE, TOKEN, CLIENT, SECRET, TOKEN_ENDPOINT, SCOPE, CREDENTIALS);
    }

    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
        return context.getProperty(TOKEN).isSet() && context.getProperty(CLIENT).isSet()
                ? List.of(Descriptors.invalid(TOKEN.getName(), "set either Token or Client ID"))
                : List.of();
    }

    @Override
    Catalog open(ConfigurationContext context) {
        Map<String, String> settings = new HashMap<>();
        Map.of("uri", URI, "warehouse", WAREHOUSE, "token", TOKEN)
                .forEach((name, property) -> settings.put(name, Descriptors.text(context, property)));
        if (context.getProperty(CLIENT).isSet()) {
            settings.put("credential", Descriptors.text(context, CLIENT) + ":" + Descriptors.text(context, SECRET));
            settings.put("oauth2-server-uri", Descriptors.text(context, TOKEN_ENDPOINT));
            settings.put("scope", Descriptors.text(context, SCOPE));
        }
        settings.values().removeIf(String::isEmpty);
        return new RestCatalog(
                settings,
                List.of(Descriptors.text(context, TOKEN), Descriptors.text(context, SECRET)),
                accessOf(context, CREDENTIALS));
    }
}
