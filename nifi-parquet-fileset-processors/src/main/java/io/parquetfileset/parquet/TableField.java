package io.parquetfileset.parquet;

import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.Names;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A field of a table whose files may call it otherwise. A list has one child, its element, and a map two.
 *
 * @param id what finds it where the file's fields have IDs; null if only names count
 * @param storedNames what finds it elsewhere, in lower case
 * @param type what its values mean, whatever the file says; JSON stands for a variant
 */
public record TableField(
        String name, @Nullable Integer id, Set<String> storedNames, ColumnType type, List<TableField> children) {
    public static TableField root(List<TableField> columns) {
        return new TableField("", null, Set.of(), ColumnType.NULL, columns);
    }

    /** {@code storedId} is null for a stored field without one. */
    @Nullable
    TableField child(String storedName, @Nullable Integer storedId) {
        String folded = Names.fold(storedName);
        TableField found = null;
        for (TableField child : children) {
            boolean matches = (storedId != null && child.id != null)
                    ? storedId.equals(child.id)
                    : child.storedNames.contains(folded);
            found = matches && (found == null || child.name.equals(storedName)) ? child : found;
        }
        return found;
    }
}
