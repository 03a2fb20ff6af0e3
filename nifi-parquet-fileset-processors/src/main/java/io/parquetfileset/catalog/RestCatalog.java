package io.parquetfileset.catalog;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Access;
import io.parquetfileset.storage.Clients;
import io.parquetfileset.table.TableFormats;
import io.parquetfileset.tasks.StopDeadline;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.SessionCatalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.rest.RESTUtil;

/** An Iceberg REST catalog, which is asked only where a table's current metadata lies. */
public final class RestCatalog implements Catalog {
    private static final Map<String, String> PATIENCE = Map.of(
            "rest.client.connection-timeout-ms",
            "4000",
            "rest.client.socket-timeout-ms",
            "15000",
            "rest.client.max-retries",
            "2");

    private final Map<String, String> settings = new HashMap<>(PATIENCE);
    private final List<String> secrets;
    private final Access access;
    private final Clients<RESTSessionCatalog> sessions = new Clients<>();

    /** {@code given} has Iceberg's own names for the settings. */
    public RestCatalog(Map<String, String> given, List<String> secrets, Access access) {
        settings.putAll(given);
        this.secrets = secrets;
        this.access = access;
    }

    private RESTSessionCatalog connect() throws IOException {
        RESTSessionCatalog session = new RESTSessionCatalog(
                all -> HTTPClient.builder(all)
                        .uri(all.get("uri"))
                        .withHeaders(RESTUtil.configHeaders(all))
                        .build(),
                (context, all) -> new InMemoryFileIO());
        try {
            session.initialize("rest", settings);
            return session;
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    private <T> T call(Function<RESTSessionCatalog, T> request) throws IOException {
        return StopDeadline.remote(() -> {
            try (Clients<RESTSessionCatalog>.Lease lease = sessions.lease(settings, this::connect)) {
                return request.apply(lease.client);
            } catch (NoSuchTableException e) {
                throw new FileSetException(FileSetException.explain(e));
            } catch (RuntimeException e) {
                throw Access.explain(
                        String.valueOf(settings.get("uri")),
                        e,
                        "Check URI, Warehouse, the credentials and the network.",
                        secrets);
            }
        });
    }

    @Override
    public String greet() throws IOException {
        return call(session -> "The catalog answers.");
    }

    @Override
    public Table find(String name) throws IOException {
        if (!name.matches("[^./]+(\\.[^./]+)+")) {
            throw new FileSetException("Table [%s] is not of the form namespace.table.".formatted(name));
        }
        TableMetadata metadata = call(session -> ((BaseTable)
                        session.loadTable(SessionCatalog.SessionContext.createEmpty(), TableIdentifier.parse(name)))
                .operations()
                .current());
        return Table.of(
                name,
                metadata.location(),
                new Table.Lake(TableFormats.Format.ICEBERG, metadata.metadataFileLocation()));
    }

    @Override
    public Access access() {
        return access;
    }

    @Override
    public void close() {
        sessions.closeIdle();
    }
}
