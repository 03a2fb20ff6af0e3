package io.parquetfileset.services;

import io.parquetfileset.catalog.Catalog;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.controller.ControllerService;

/** Finds file sets by name. */
@Tags({"parquet", "catalog", "table"})
@CapabilityDescription("A catalog of Parquet tables, for the Catalog property.")
public interface TableCatalog extends ControllerService {
    /** Wrapped in a class, since NiFi would put a proxy around an interface and hide its subtypes. */
    record Handle(Catalog catalog) {}

    Handle handle();
}
