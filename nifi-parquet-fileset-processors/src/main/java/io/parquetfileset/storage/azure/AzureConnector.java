package io.parquetfileset.storage.azure;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Access;
import io.parquetfileset.storage.Credentials;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Location;
import io.parquetfileset.storage.hadoop.HadoopConfigurations;
import io.parquetfileset.storage.hadoop.HadoopConnector;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.adl.AdlFileSystem;
import org.apache.hadoop.fs.azurebfs.AzureBlobFileSystem;
import org.apache.hadoop.fs.azurebfs.SecureAzureBlobFileSystem;
import org.apache.hadoop.fs.azurebfs.oauth2.AzureADAuthenticator;
import org.apache.hadoop.fs.azurebfs.oauth2.ClientCredsTokenProvider;
import org.apache.hadoop.fs.azurebfs.oauth2.MsiTokenProvider;
import org.apache.hadoop.fs.azurebfs.oauth2.WorkloadIdentityTokenProvider;
import org.apache.hadoop.fs.azurebfs.services.ExponentialRetryPolicy;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/** Azure's stores. Hadoop's WASB driver is retired, so {@code wasb} goes through ABFS, which speaks both protocols. */
public record AzureConnector(Location location, Access access) implements HadoopConnector {
    private static final Pattern STORAGE_HOST = Pattern.compile(
            "([a-z0-9]+)\\.(?:blob|dfs)\\.(?:core\\.windows\\.net|core\\.chinacloudapi\\.cn|core\\.usgovcloudapi\\.net|localhost)");
    private static final Pattern ONELAKE_HOST =
            Pattern.compile("([a-z0-9.-]+)\\.(?:blob|dfs)\\.fabric\\.microsoft\\.com");
    private static final String OAUTH = "fs.azure.account.oauth2.";
    private static final Pattern LAKE_HOST = Pattern.compile("[a-z0-9]+\\.(?:azuredatalakestore\\.net|localhost)");

    /** Short waits, and small buffers on the heap in place of large ones and temporary files. */
    private static final Map<String, String> PREFERRED = Map.ofEntries(
            Map.entry("fs.azure.io.retry.max.retries", "6"),
            Map.entry("fs.azure.io.retry.min.backoff.interval", "200"),
            Map.entry("fs.azure.io.retry.backoff.interval", "200"),
            Map.entry("fs.azure.io.retry.max.backoff.interval", "4000"),
            Map.entry("fs.azure.http.read.timeout", "15000"),
            Map.entry("fs.azure.oauth.token.fetch.retry.max.retries", "2"),
            Map.entry("fs.azure.oauth.token.fetch.retry.max.backoff.interval", "1000"),
            Map.entry("fs.azure.networking.library", "JDK_HTTP_URL_CONNECTION"),
            Map.entry("fs.azure.data.blocks.buffer", "array"),
            Map.entry("fs.azure.write.request.size", "1048576"),
            Map.entry("fs.azure.block.upload.active.blocks", "4"),
            Map.entry("fs.azure.enable.readahead", "false"),
            Map.entry("fs.azure.enable.readahead.v2", "false"),
            Map.entry("fs.azure.read.readahead.blocksize", "16384"),
            Map.entry("fs.azure.metrics.collection.enabled", "false"),
            Map.entry("fs.azure.blob.copy.progress.wait.millis", "100"),
            Map.entry("adl.http.timeout", "15000"),
            Map.entry("adl.ssl.channel.mode", "Default_JSE"),
            Map.entry("fs.azure.ssl.channel.mode", "Default_JSSE"));

    public static AzureConnector of(Location location, Access access) {
        boolean lake = location.scheme().equals("adl");
        boolean oneLake = isOneLake(location);
        Matcher host = (lake ? LAKE_HOST : oneLake ? ONELAKE_HOST : STORAGE_HOST).matcher(location.host());
        // The host is checked before any secret is sent to it.
        if (!host.matches() || !location.authority().matches(lake ? "[\\w.]+(:\\d+)?" : "[\\w$-]+@[\\w.-]+(:\\d+)?")) {
            throw new FileSetException("[%s] is not of the form %s."
                    .formatted(
                            location.describe(""),
                            lake
                                    ? "adl://store.azuredatalakestore.net/folder"
                                    : location.scheme()
                                            + "://container@account.blob.core.windows.net/folder, with blob or dfs"));
        }
        boolean fits = switch (access.credentials()) {
            case Credentials.AzureClient unused -> true;
            case Credentials.AzureIdentity unused -> !lake;
            case Credentials.AzureKey key -> !lake && !oneLake && key.account().equals(host.group(1));
            case Credentials.AzureSas sas -> !lake && sas.account().equals(host.group(1));
            case null, default -> false;
        };
        if (!fits) {
            throw new FileSetException("[%s] cannot be reached with %s. Set Storage Credentials%s for that account."
                    .formatted(
                            location.describe(""),
                            requireNonNullElse(access.credentials(), "no credentials"),
                            lake ? "" : " or SAS URI"));
        }
        return new AzureConnector(location, access);
    }

    private static boolean isOneLake(Location location) {
        return location.host().endsWith(".fabric.microsoft.com");
    }

    @Override
    public UserGroupInformation user() {
        return UserGroupInformation.createRemoteUser(System.getProperty("user.name"));
    }

    @Override
    public FileSystem open() throws IOException {
        if (location.scheme().equals("adl")) {
            return openLake((Credentials.AzureClient) requireNonNull(access.credentials()));
        }
        if (location.host().contains(".blob.") && !isOneLake(location)) {
            AzureBlobFileSystem flat = open(location.authority());
            boolean keep = false;
            try {
                keep = !AbfsCalls.isHierarchical(flat, location, requireNonNull(access.credentials()));
            } finally {
                if (!keep) {
                    flat.close();
                }
            }
            if (keep) {
                return flat;
            }
        }
        // Real folders, and moves that are atomic, are to be had only from the dfs host.
        return open(location.authority().replace(".blob.", ".dfs."));
    }

    private static Map<String, String> oauth(Class<?> provider, Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(Map.of(
                "fs.azure.account.auth.type", "OAuth", "fs.azure.account.oauth.provider.type", provider.getName()));
        settings.forEach((name, value) -> all.put(OAUTH + name, value));
        return all;
    }

    private AzureBlobFileSystem open(String authority) throws IOException {
        Map<String, String> required = new HashMap<>(
                switch (access.credentials()) {
                    case Credentials.AzureKey key ->
                        Map.of("fs.azure.account.auth.type", "SharedKey", "fs.azure.account.key", key.key());
                    case Credentials.AzureSas sas ->
                        Map.of("fs.azure.account.auth.type", "SAS", "fs.azure.sas.fixed.token", sas.token());
                    case Credentials.AzureClient client ->
                        oauth(
                                ClientCredsTokenProvider.class,
                                Map.of(
                                        "client.endpoint",
                                        client.tokenEndpoint(),
                                        "client.id",
                                        client.clientId(),
                                        "client.secret",
                                        client.secret()));
                    case Credentials.AzureManaged managed ->
                        oauth(
                                MsiTokenProvider.class,
                                Map.of(
                                        "msi.endpoint",
                                        managed.endpoint(),
                                        "client.id",
                                        managed.clientId(),
                                        "msi.tenant",
                                        ""));
                    case Credentials.AzureWorkload workload ->
                        oauth(
                                WorkloadIdentityTokenProvider.class,
                                Map.of(
                                        "msi.authority",
                                        workload.authority(),
                                        "msi.tenant",
                                        workload.tenant(),
                                        "client.id",
                                        workload.clientId(),
                                        "token.file",
                                        workload.tokenFile()));
                    case null, default -> throw new IllegalStateException("The credentials were checked");
                });
        // A setting for this one account would otherwise win over the credentials that were chosen.
        Map.copyOf(required)
                .forEach((name, value) -> required.put(name + "." + authority.replaceFirst(".*@", ""), value));
        required.put("fs.azure.io.read.tolerate.concurrent.append", "false");
        required.put("fs.azure.always.use.https", Boolean.toString(!location.loopback()));
        if (authority.contains(".blob.")) {
            required.put("fs.azure.account.hns.enabled", "false");
        }
        AzureBlobFileSystem fileSystem =
                location.loopback() ? new AzureBlobFileSystem() : new SecureAzureBlobFileSystem();
        fileSystem.initialize(
                URI.create(fileSystem.getScheme() + "://" + authority + "/"),
                HadoopConfigurations.of(access, PREFERRED, required));
        return fileSystem;
    }

    private FileSystem openLake(Credentials.AzureClient client) throws IOException {
        AdlFileSystem lake = new AdlFileSystem() {
            @Override
            protected String getTransportScheme() {
                return location.loopback() ? "http" : "https";
            }
        };
        lake.initialize(
                URI.create("adl://" + location.authority() + "/"),
                HadoopConfigurations.of(
                        access,
                        PREFERRED,
                        Map.of(
                                "fs.adl.oauth2.access.token.provider.type",
                                "ClientCredential",
                                "fs.adl.oauth2.refresh.url",
                                client.tokenEndpoint(),
                                "fs.adl.oauth2.client.id",
                                client.clientId(),
                                "fs.adl.oauth2.credential",
                                client.secret())));
        // Within a request, a refused secret would be retried for minutes.
        logIn(client);
        return lake;
    }

    public static void logIn(Credentials.AzureIdentity identity) throws IOException {
        // Hadoop keeps how often it asks for a token in a static field, which is unset until a file system has been
        // opened.
        AzureADAuthenticator.setTokenFetchRetryPolicy(new ExponentialRetryPolicy(2, 0, 1000, 200));
        switch (identity) {
            case Credentials.AzureClient client ->
                com.microsoft.azure.datalake.store.oauth2.AzureADAuthenticator.getTokenUsingClientCreds(
                        client.tokenEndpoint(), client.clientId(), client.secret());
            case Credentials.AzureManaged managed ->
                new MsiTokenProvider(managed.endpoint(), "", managed.clientId(), "").getToken();
            case Credentials.AzureWorkload workload ->
                new WorkloadIdentityTokenProvider(
                                workload.authority(), workload.tenant(), workload.clientId(), workload.tokenFile())
                        .getToken();
        }
    }

    @Override
    public String remedy() {
        return "Check the URL, the network, and that " + access.credentials() + " is right and allows this.";
    }

    @Override
    public boolean allowsFinalDot() {
        return false;
    }

    @Override
    public @Nullable String tag(FileStatus status) {
        return AbfsCalls.tag(status);
    }

    @Override
    public @Nullable FileStatus statusOf(org.apache.hadoop.fs.Path path, Entry file) {
        return file.tag() == null ? null : AbfsCalls.status(path, file);
    }

    @Override
    public int httpStatus(Exception fault) {
        return AbfsCalls.status(fault);
    }

    @Override
    public @Nullable Map<String, List<Entry>> listRecursively(
            FileSystem fileSystem,
            org.apache.hadoop.fs.Path parent,
            List<String> siblings,
            Function<FileStatus, Entry> entry)
            throws IOException {
        return fileSystem instanceof AzureBlobFileSystem abfs
                ? AbfsCalls.listRecursively(abfs, parent, siblings, entry)
                : null;
    }
}
