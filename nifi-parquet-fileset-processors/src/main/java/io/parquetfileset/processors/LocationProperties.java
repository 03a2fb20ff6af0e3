package io.parquetfileset.processors;

import io.parquetfileset.catalog.FileSet;
import io.parquetfileset.schema.Names;
import io.parquetfileset.services.Descriptors;
import io.parquetfileset.services.EncodingProperties;
import io.parquetfileset.services.StorageCredentials;
import io.parquetfileset.services.TableCatalog;
import io.parquetfileset.services.ValueProperties;
import io.parquetfileset.storage.Access;
import io.parquetfileset.storage.Credentials;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.storage.Stores;
import io.parquetfileset.tasks.MemoryBudgets;
import io.parquetfileset.tasks.Resources;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.components.resource.ResourceCardinality;
import org.apache.nifi.components.resource.ResourceType;
import org.apache.nifi.processor.util.StandardValidators;

/** The properties that say where a file set is, and those that every processor has. */
final class LocationProperties {
    static final PropertyDescriptor DIRECTORY = Descriptors.expression(
                    "Directory",
                    "The folder of the file set: a local path such as /data/orders, or a file, hdfs, webhdfs, s3, s3a, wasb(s), abfs(s) or adl URL. It is taken literally, never as a pattern.  Leave it unset to use Catalog and Table.")
            .build();
    static final PropertyDescriptor CATALOG = Descriptors.optional(
                    "Catalog",
                    "In place of Directory: the service that knows where Table lies, such as a HiveMetastoreCatalog.")
            .identifiesControllerService(TableCatalog.class)
            .build();
    static final PropertyDescriptor TABLE = Descriptors.expression(
                    "Table", "The table in Catalog, such as sales.orders.")
            .required(true)
            .dependsOn(CATALOG)
            .build();

    static final PropertyDescriptor THREADS = Descriptors.optional(
                    "Threads",
                    "How many threads one run or one FlowFile may use for decoding and encoding, such as 4. When unset, one for each core.")
            .addValidator(StandardValidators.createLongValidator(1, 1024, true))
            .build();

    static final PropertyDescriptor CREDENTIALS = Descriptors.optional(
                    "Storage Credentials",
                    "The service that logs in to S3, Azure or a Kerberos HDFS. Local disk and other HDFS clusters need none.")
            .identifiesControllerService(StorageCredentials.class)
            .build();
    static final PropertyDescriptor SAS_URI = Descriptors.expression(
                    "SAS URI",
                    "For Azure, in place of Storage Credentials: a URI such as https://account.blob.core.windows.net/container?sv=...&sig=...")
            .sensitive(true)
            .build();
    static final PropertyDescriptor IMPERSONATED_USER = Descriptors.expression(
                    "Impersonated User",
                    "On HDFS, the user to act as, such as ${user}. The cluster must allow NiFi's own user to be a proxy. Other stores refuse it.")
            .build();
    static final PropertyDescriptor HADOOP_RESOURCES = Descriptors.optional(
                    "Hadoop Configuration Resources",
                    "Files such as /etc/hadoop/core-site.xml, /etc/hadoop/hdfs-site.xml. They are needed only for what a URL cannot say, such as an HA name service. Their fs.s3a settings apply where Storage Credentials has none.")
            .identifiesExternalResource(ResourceCardinality.MULTIPLE, ResourceType.FILE)
            .build();

    /** For the processors that only read. */
    static final PropertyDescriptor DIRECTORY_OR_FILE =
            Descriptors.describedAs(DIRECTORY, DIRECTORY.getDescription() + " It may also name one file.");

    static final PropertyDescriptor TIME_ZONE_OF_FILTER =
            ValueProperties.timeZone("of the dates in paths, and of a timestamp without an offset in Row Filter.");

    /** These end the first nine, which are all that NiFi's dialog shows without scrolling. Table shows only with a Catalog. */
    static final List<PropertyDescriptor> ELSEWHERE = List.of(CREDENTIALS, CATALOG, TABLE);

    static final List<PropertyDescriptor> LAST = List.of(SAS_URI, IMPERSONATED_USER, HADOOP_RESOURCES, THREADS);

    private LocationProperties() {}

    static List<ValidationResult> validate(ValidationContext context) {
        String directory = context.getProperty(DIRECTORY).getValue();
        if ((directory != null) == context.getProperty(CATALOG).isSet()) {
            return List.of(Descriptors.invalid(DIRECTORY.getName(), "set either Directory, or Catalog and Table"));
        }
        boolean withCredentials = context.getProperty(CREDENTIALS).isSet()
                || context.getProperty(SAS_URI).isSet()
                || (context.getProperty(HADOOP_RESOURCES).isSet()
                        && String.valueOf(directory).matches("(?is)s3a?://.*"));
        return directory == null || directory.contains("${")
                ? List.of()
                : List.of(Descriptors.check(DIRECTORY.getName(), () -> Stores.check(directory, withCredentials)));
    }

    /** Equal for two FlowFiles that lead to the same place as the same user. */
    static List<Object> identity(Settings settings) {
        return List.of(settings.strict(settings.isSet(CATALOG) ? TABLE : DIRECTORY), access(settings));
    }

    /** For the processor's own bookkeeping, which on local disk belongs to no impersonated user. */
    static Storage storageAt(String location, Settings settings) {
        return Stores.at(location, location.matches("(?!file:)\\w+://.*") ? access(settings) : Access.NONE);
    }

    static Access access(Settings settings) {
        Credentials credentials = settings.isSet(SAS_URI)
                ? Credentials.AzureSas.ofUri(settings.strict(SAS_URI))
                : settings.isSet(CREDENTIALS)
                        ? settings.context()
                                .getProperty(CREDENTIALS)
                                .asControllerService(StorageCredentials.class)
                                .access()
                                .credentials()
                        : null;
        return new Access(
                credentials,
                settings.isSet(IMPERSONATED_USER) ? settings.strict(IMPERSONATED_USER) : null,
                Names.split(settings.text(HADOOP_RESOURCES)));
    }

    static ZoneId zone(Settings settings) {
        return ValueProperties.zone(settings.context());
    }

    static FileSet fileSet(Settings settings) throws IOException {
        return settings.isSet(CATALOG)
                ? FileSet.named(
                        settings.strict(TABLE),
                        settings.context()
                                .getProperty(CATALOG)
                                .asControllerService(TableCatalog.class)
                                .handle()
                                .catalog(),
                        access(settings))
                : FileSet.at(settings.strict(DIRECTORY), access(settings));
    }

    static Resources resources(Settings settings) {
        return new Resources(
                (int) settings.number(THREADS, Runtime.getRuntime().availableProcessors()),
                MemoryBudgets.SHARED,
                EncodingProperties.spillDirectory(settings.context()),
                settings.stop());
    }
}
