package io.parquetfileset.services;

import io.parquetfileset.catalog.Catalog;
import io.parquetfileset.catalog.GlueMetastore;
import io.parquetfileset.catalog.MetastoreCatalog;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Credentials;
import java.util.List;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.processor.util.StandardValidators;

@Tags({"parquet", "catalog", "glue", "aws", "athena", "s3", "table", "schema", "registry"})
@CapabilityDescription(
        "The Parquet, Delta and Iceberg tables of the AWS Glue Data Catalog, with their registered partitions. It is also a schema registry, in which a schema's name is its table's, such as sales.orders.")
@UseCase(
        description = "Land rows in a table that Athena can query",
        configuration =
                "Set Storage Credentials. On WriteParquetPartitioned, choose this service as Catalog, and set Table, Partition By and Create Table.")
public final class GlueCatalog extends CatalogService {
    static final PropertyDescriptor CREDENTIALS = Descriptors.optional(
                    "Storage Credentials",
                    "An S3StorageCredentials service, whose Region is Glue's. Processors that have no credentials of their own use these for the files too.")
            .required(true)
            .identifiesControllerService(StorageCredentials.class)
            .build();
    static final PropertyDescriptor CATALOG_ID = Descriptors.optional(
                    "Catalog ID",
                    "The account that owns the catalog, such as 123456789012. When unset, that of the credentials.")
            .build();
    static final PropertyDescriptor ENDPOINT = Descriptors.optional(
                    "Endpoint",
                    "The address of Glue, such as that of a VPC endpoint. When unset, AWS's own for the region.")
            .addValidator(StandardValidators.URL_VALIDATOR)
            .build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(CREDENTIALS, CATALOG_ID, ENDPOINT);
    }

    @Override
    Catalog open(ConfigurationContext context) {
        if (!(accessOf(context, CREDENTIALS).credentials() instanceof Credentials.S3 credentials)) {
            throw new FileSetException("Storage Credentials must be an S3StorageCredentials service that is enabled.");
        }
        return new MetastoreCatalog(new GlueMetastore(
                credentials,
                Descriptors.text(context, ENDPOINT),
                context.getProperty(CATALOG_ID).getValue()));
    }
}
