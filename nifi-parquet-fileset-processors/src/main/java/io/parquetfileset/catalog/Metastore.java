package io.parquetfileset.catalog;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.filter.KeyTest;
import io.parquetfileset.schema.Names;
import io.parquetfileset.storage.Access;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A server that keeps tables as Hive does. It only stores them; {@link MetastoreCatalog} knows what they mean. Partitions
 * go by Hive's names, such as {@code city=Bern/day=1}. Each call is safe to repeat. Thread-safe.
 */
public interface Metastore extends AutoCloseable {
    record Name(String database, String table) {
        static Name of(String name) {
            List<String> parts = Table.parts(Names.fold(name));
            return new Name(parts.size() == 1 ? "default" : parts.getFirst(), parts.getLast());
        }
    }

    /** A column, with Hive's name for its type. */
    record Field(String name, String type) {}

    /** {@code kind} is as in {@code EXTERNAL_TABLE}, and {@code format} is the class of Hadoop's input format. */
    record Definition(
            String location,
            String kind,
            String format,
            boolean bucketed,
            List<Field> columns,
            List<Field> keys,
            Map<String, String> parameters) {
        static final String PARQUET = "org.apache.hadoop.hive.ql.io.parquet.";
        static final String INPUT_FORMAT = PARQUET + "MapredParquetInputFormat";
        static final String OUTPUT_FORMAT = PARQUET + "MapredParquetOutputFormat";
        static final String SERDE = PARQUET + "serde.ParquetHiveSerDe";

        static boolean isDelta(Map<String, String> parameters) {
            return Stream.of("table_type", "spark.sql.sources.provider")
                    .map(parameters::get)
                    .anyMatch("delta"::equalsIgnoreCase);
        }

        /** Spark gives a Delta table a placeholder for a location, and the real one to its SerDe. */
        static String locationOf(
                @Nullable String stated, Map<String, String> parameters, @Nullable Map<String, String> ofSerde) {
            return isDelta(parameters) && ofSerde != null && ofSerde.get("path") instanceof String path
                    ? path
                    : requireNonNullElse(stated, "");
        }

        Definition with(List<Field> newColumns, Map<String, String> newParameters) {
            return new Definition(location, kind, format, bucketed, newColumns, keys, newParameters);
        }
    }

    record Partition(String name, String location, String format, Map<String, String> parameters) {}

    /** Makes a call that needs no table, and says what answered. */
    String greet() throws IOException;

    /** The same server, which is told that this user is asking. */
    default Metastore as(String user) {
        return this;
    }

    /** The credentials that reach its tables' files too, if any do. */
    default Access access() {
        return Access.NONE;
    }

    /** Null if there is no such database, and empty if it has no folder. */
    @Nullable
    String locationOf(String database) throws IOException;

    @Nullable
    Definition table(Name name) throws IOException;

    /** Makes a Parquet table, unless there is one of this name. */
    void create(Name name, Definition table) throws IOException;

    /** Gives the table and its partitions other columns, and the table other parameters, unless it is no longer as before. */
    void alter(Name name, Definition before, Definition after) throws IOException;

    /** At least those whose names are {@code wanted} and whose values pass the tests, and only wanted ones. */
    List<Partition> search(Table table, List<KeyTest> tests, Predicate<String> wanted) throws IOException;

    /** Those of these that exist. */
    List<Partition> partitions(Table table, List<String> names) throws IOException;

    /** Gives each name its location, unless it has one. */
    void add(Table table, Map<String, String> locations) throws IOException;

    /** Leaves their files alone. Those that do not exist are no fault. */
    void drop(Table table, List<String> names) throws IOException;

    void removeParameter(Table table, List<String> names, String parameter) throws IOException;

    @Override
    void close();
}
