package io.parquetfileset.storage;

import io.parquetfileset.storage.azure.AzureConnector;
import io.parquetfileset.storage.s3.S3Connector;
import java.io.IOException;

/** Tries credentials without a folder. */
public final class Logins {
    private Logins() {}

    /** Fails if they are refused or nobody answers. False for those that only a folder can try. */
    public static boolean attempt(Credentials credentials) throws IOException {
        try {
            switch (credentials) {
                case Credentials.S3 s3 -> S3Connector.logIn(s3);
                case Credentials.Kerberos kerberos -> kerberos.login().user();
                case Credentials.AzureIdentity identity -> AzureConnector.logIn(identity);
                case Credentials.AzureKey unused -> {
                    return false;
                }
                case Credentials.AzureSas unused -> {
                    return false;
                }
            }
            return true;
        } catch (IOException | RuntimeException e) {
            throw Access.with(credentials)
                    .explain(credentials.toString(), e, "Check this service's properties, and the network.");
        }
    }
}
