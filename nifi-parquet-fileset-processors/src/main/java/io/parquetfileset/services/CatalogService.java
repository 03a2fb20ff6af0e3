package io.parquetfileset.services;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.parquetfileset.catalog.Catalog;
import io.parquetfileset.catalog.FileSet;
import io.parquetfileset.catalog.Table;
import io.parquetfileset.lake.LakeIndex;
import io.parquetfileset.record.RecordTypes;
import io.parquetfileset.scan.Plan;
import io.parquetfileset.scan.Query;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Access;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.storage.Stores;
import io.parquetfileset.table.FolderIndex;
import io.parquetfileset.tasks.Resources;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.nifi.annotation.lifecycle.OnDisabled;
import org.apache.nifi.annotation.lifecycle.OnEnabled;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.controller.VerifiableControllerService;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.schema.access.SchemaField;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.schemaregistry.services.SchemaRegistry;
import org.apache.nifi.serialization.SimpleRecordSchema;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.serialization.record.SchemaIdentifier;
import org.jspecify.annotations.Nullable;

/** A catalog that also serves its tables' schemas to record readers and writers. */
public abstract class CatalogService extends AbstractControllerService
        implements TableCatalog, SchemaRegistry, VerifiableControllerService {
    /** A reader asks for every FlowFile. */
    private final Cache<String, RecordSchema> recent = Caffeine.newBuilder()
            .maximumSize(1000)
            .expireAfterWrite(Duration.ofSeconds(10))
            .executor(Runnable::run)
            .build();

    private volatile @Nullable Catalog catalog;

    abstract Catalog open(ConfigurationContext context);

    static Access accessOf(ConfigurationContext context, PropertyDescriptor credentials) {
        return context.getProperty(credentials).isSet()
                ? context.getProperty(credentials)
                        .asControllerService(StorageCredentials.class)
                        .access()
                : Access.NONE;
    }

    @OnEnabled
    public final void enable(ConfigurationContext context) {
        catalog = open(context);
    }

    @OnDisabled
    public final void disable() {
        recent.invalidateAll();
        if (catalog != null) {
            catalog.close();
        }
    }

    @Override
    public final List<ConfigVerificationResult> verify(
            ConfigurationContext context, ComponentLog log, Map<String, String> attributes) {
        return Verification.of(List.of("Connect"), report -> {
            try (Catalog trial = open(context)) {
                report.accept("Connect", trial.greet());
            }
        });
    }

    @Override
    public final Handle handle() {
        return new Handle(requireNonNull(catalog, "The catalog is not enabled"));
    }

    @Override
    public final Set<SchemaField> getSuppliedSchemaFields() {
        return EnumSet.of(SchemaField.SCHEMA_NAME);
    }

    @Override
    public final RecordSchema retrieveSchema(SchemaIdentifier identifier) throws IOException, SchemaNotFoundException {
        String name = identifier
                .getName()
                .orElseThrow(() -> new SchemaNotFoundException("A table's schema is found by name alone"));
        if (recent.getIfPresent(name) instanceof RecordSchema known) {
            return known;
        }
        try {
            RecordSchema schema = new SimpleRecordSchema(
                    RecordTypes.fields(columns(handle().catalog(), name)),
                    SchemaIdentifier.builder().name(name).build());
            recent.put(name, schema);
            return schema;
        } catch (FileSetException e) {
            throw new SchemaNotFoundException(e.getMessage(), e);
        }
    }

    private static StructType columns(Catalog catalog, String name) throws IOException {
        Table table = catalog.find(name).existing();
        if (table.schema() != null) {
            return table.schema();
        }
        Storage storage = Stores.at(table.location(), catalog.access());
        if (LakeIndex.of(new FileSet(storage, catalog.access(), catalog, table), "", ZoneOffset.UTC, false)
                instanceof LakeIndex lake) {
            return lake.schema();
        }
        Query query = Query.everything(Resources.of(Runtime.getRuntime().availableProcessors()));
        return Plan.of(FolderIndex.of(storage), query).schema().output();
    }
}
