package io.parquetfileset.catalog;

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
        return new Table(name, storage.describe(path), null, List.of(), storage.stat(path) != null);
    }
}
