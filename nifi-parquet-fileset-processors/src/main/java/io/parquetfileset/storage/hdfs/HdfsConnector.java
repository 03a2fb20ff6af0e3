package io.parquetfileset.storage.hdfs;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Access;
import io.parquetfileset.storage.Credentials;
import io.parquetfileset.storage.Location;
import io.parquetfileset.storage.hadoop.HadoopConfigurations;
import io.parquetfileset.storage.hadoop.HadoopConnector;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.net.StandardSocketFactory;
import org.apache.hadoop.security.UserGroupInformation;

/** HDFS over RPC or HTTP, with Kerberos or without. */
public record HdfsConnector(Location location, Access access) implements HadoopConnector {
    /** Hadoop's own waits add up to many minutes on a name node that is not there. */
    private static final Map<String, String> PATIENCE = Map.of(
            "ipc.client.connect.max.retries",
            "1",
            "ipc.client.connect.max.retries.on.timeouts",
            "1",
            "ipc.client.connect.timeout",
            "5000",
            "ipc.client.rpc-timeout.ms",
            "20000",
            "dfs.client.failover.max.attempts",
            "6",
            "dfs.webhdfs.socket.connect-timeout",
            "5s",
            "dfs.webhdfs.socket.read-timeout",
            "20s");

    /** Hadoop shares an RPC client, and its first settings, among all who name one socket factory class. */
    public static final class ForKerberos extends StandardSocketFactory {}

    public static final class ForSimple extends StandardSocketFactory {}

    public static HdfsConnector of(Location location, Access access) {
        if (access.credentials() != null && !(access.credentials() instanceof Credentials.Kerberos)) {
            throw new FileSetException("[%s] cannot use %s. Choose a KerberosStorageCredentials service, or none."
                    .formatted(location.describe(""), access.credentials()));
        }
        return new HdfsConnector(location, access);
    }

    @Override
    public UserGroupInformation user() throws IOException {
        UserGroupInformation own = access.credentials() instanceof Credentials.Kerberos kerberos
                ? kerberos.login().user()
                : UserGroupInformation.createRemoteUser(System.getProperty("user.name"));
        return access.impersonatedUser() == null
                ? own
                : UserGroupInformation.createProxyUser(access.impersonatedUser(), own);
    }

    @Override
    public FileSystem open() throws IOException {
        WebHdfsSupport.install();
        boolean secure = access.credentials() != null;
        Map<String, String> preferred = new HashMap<>(PATIENCE);
        Map<String, String> required = new HashMap<>(Map.of(
                "hadoop.security.authentication",
                secure ? "kerberos" : "simple",
                "ipc.client.fallback-to-simple-auth-allowed",
                Boolean.toString(!secure),
                "hadoop.rpc.socket.factory.class.default",
                (secure ? ForKerberos.class : ForSimple.class).getName()));
        if (access.credentials() instanceof Credentials.Kerberos kerberos) {
            // As in Hadoop's own defaults, unless Service Principal narrows it.
            preferred.put("dfs.namenode.kerberos.principal.pattern", "*");
            // The servers choose among these.
            preferred.putAll(Map.of(
                    "dfs.data.transfer.protection",
                    "privacy,integrity,authentication",
                    "hadoop.rpc.protection",
                    "privacy,integrity,authentication"));
            if (!kerberos.servicePrincipal().isEmpty()) {
                required.putAll(Map.of(
                        "dfs.namenode.kerberos.principal",
                        kerberos.servicePrincipal(),
                        "dfs.namenode.kerberos.principal.pattern",
                        ""));
            }
        }
        Configuration configuration = HadoopConfigurations.of(access, preferred, required);
        if (location.authority().isEmpty()
                && !location.scheme()
                        .equals(FileSystem.getDefaultUri(configuration).getScheme())) {
            throw new IOException("The URL names no server, and fs.defaultFS is not set");
        }
        return FileSystem.newInstance(
                URI.create(location.scheme() + "://" + location.authority() + "/"), configuration);
    }

    @Override
    public String remedy() {
        return "Check the address, Storage Credentials, and the rights of "
                + (access.impersonatedUser() == null
                        ? "the user."
                        : "[" + access.impersonatedUser() + "] and to act as that user.");
    }
}
