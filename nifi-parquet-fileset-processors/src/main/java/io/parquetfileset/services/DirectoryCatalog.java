package io.parquetfileset.services;

import io.parquetfileset.catalog.Catalog;
import io.parquetfileset.catalog.FolderCatalog;
import java.util.List;
import org.apache.nifi.annotation.behavior.Restricted;
import org.apache.nifi.annotation.behavior.Restriction;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.RequiredPermission;
import org.apache.nifi.controller.ConfigurationContext;

@Tags({"parquet", "catalog", "table", "schema", "registry"})
@CapabilityDescription(
        "A catalog that needs no server: the table sales.orders is the folder sales/orders under Directory. It is also a schema registry, in which a schema's name is its table's.")
@Restricted(
        restrictions =
                @Restriction(
                        requiredPermission = RequiredPermission.READ_FILESYSTEM,
                        explanation =
                                "Reads the schema of any Parquet files that NiFi's own user, or the chosen credentials, can reach."))
@UseCase(
        description = "Name file sets as tables without a metastore",
        configuration =
                "Set Directory to /data/warehouse. The Table sales.orders is then /data/warehouse/sales/orders.")
public final class DirectoryCatalog extends CatalogService {
    static final PropertyDescriptor DIRECTORY = Descriptors.optional(
                    "Directory", "The folder that holds the tables, such as /data/warehouse or s3://bucket/warehouse.")
            .required(true)
            .build();
    static final PropertyDescriptor CREDENTIALS = Descriptors.optional(
                    "Storage Credentials",
                    "For that folder. Processors that have no credentials of their own use these too.")
            .identifiesControllerService(StorageCredentials.class)
            .build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(DIRECTORY, CREDENTIALS);
    }

    @Override
    Catalog open(ConfigurationContext context) {
        return new FolderCatalog(Descriptors.text(context, DIRECTORY), accessOf(context, CREDENTIALS));
    }
}
