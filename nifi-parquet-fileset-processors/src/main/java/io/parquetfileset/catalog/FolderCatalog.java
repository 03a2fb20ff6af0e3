package io.parquetfileset.catalog;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Access;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.storage.Stores;
import java.io.IOException;
import java.util.List;

/** The folders under one as tables: {@code sales.orders} is {@code sales/orders}. */
public record FolderCatalog(String directory, Access access) implements Catalog {
    @Override
    public Table find(String name) throws IOException {
        Storage storage = Stores.at(directory, access);
        String path = String.join("/", Table.parts(name));
        return new Table(name, storage.describe(path), null, List.of(), storage.stat(path) != null, false);
    }

    @Override
    public String greet() throws IOException {
        Storage storage = Stores.at(directory, access);
        // An object store has no folder until it has a file.
        if (storage.stat("") == null && !storage.remote()) {
            throw new FileSetException("[%s] does not exist. Check Directory.".formatted(storage.describe("")));
        }
        return "[%s] can be reached.".formatted(storage.describe(""));
    }
}
