package io.parquetfileset.text.input;

import io.parquetfileset.rows.TimeFormat;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.ListType;
import io.parquetfileset.schema.ColumnType.MapType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.Names;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How the tokens of one column, or of a field within it, become a vector. Immutable. */
sealed interface ColumnPlan {
    /** For messages. */
    String path();

    ColumnType type();

    /** The most fields that it, or anything in it, has. */
    default int widestStruct() {
        return switch (this) {
            case Scalar unused -> 1;
            case Struct struct ->
                struct.fields().stream()
                        .mapToInt(ColumnPlan::widestStruct)
                        .reduce(struct.fields().size(), Math::max);
            case Elements list -> list.element().widestStruct();
            case Entries map -> map.value().widestStruct();
        };
    }

    enum Basis {
        /** By the target, or by the user. */
        GIVEN,
        /** The user has asked for a number, so that 007 is 7. */
        DECLARED_NUMBER,
        INFERRED,
        /** It has had only blanks, which any type may follow. */
        BLANKS,
        /** The column is not written. */
        IGNORED
    }

    /**
     * One cell for each value, which in CSV may hold a nested one as JSON.
     *
     * @param mark the decimal mark; 0 while the text has not settled it
     * @param dayFirst null while the text has not settled that
     */
    record Scalar(
            String path,
            ColumnType type,
            Basis basis,
            @Nullable TimeFormat format,
            char mark,
            @Nullable Boolean dayFirst)
            implements ColumnPlan {}

    record Struct(String path, StructType type, Names names, List<ColumnPlan> fields) implements ColumnPlan {}

    record Elements(String path, ColumnPlan element) implements ColumnPlan {
        @Override
        public ColumnType type() {
            return new ListType(element.type());
        }
    }

    record Entries(String path, Scalar key, ColumnPlan value) implements ColumnPlan {
        @Override
        public ColumnType type() {
            return new MapType(key.type(), value.type());
        }
    }
}
