package io.parquetfileset.services;

import io.parquetfileset.storage.Access;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.controller.ControllerService;

/** Says who a processor is to a store. */
@Tags({"parquet", "credentials"})
@CapabilityDescription("Credentials for the stores that Parquet file sets lie on.")
public interface StorageCredentials extends ControllerService {
    Access access();
}
