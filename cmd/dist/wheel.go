package main

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
)

// wheel builds a Python wheel. The binary is listed as a script, so pip puts it on PATH and it runs without a Python wrapper.
func (b build) wheel() (name string, content []byte, err error) {
	stem := "mcpfine-" + b.version.wheel
	info := stem + ".dist-info"
	metadata := fmt.Sprintf("Metadata-Version: 2.4\nName: mcpfine\nVersion: %s\nSummary: %s\nLicense-Expression: MIT\n"+
		"License-File: LICENSE\nLicense-File: THIRD_PARTY_LICENSES\nProject-URL: Repository, %s\n"+
		"Description-Content-Type: text/markdown\n\n%s", b.version.wheel, summary, repository, readMe)
	about := "Wheel-Version: 1.0\nGenerator: mcpfine\nRoot-Is-Purelib: false\n"
	for _, tag := range b.wheelTags {
		about += "Tag: py3-none-" + tag + "\n"
	}
	files := append([]file{{stem + ".data/scripts/" + b.programName(), b.program, true}}, b.licenseFiles(info+"/licenses")...)
	files = append(files, file{name: info + "/METADATA", content: []byte(metadata)}, file{name: info + "/WHEEL", content: []byte(about)})
	var listing []byte
	for _, f := range files {
		hash := sha256.Sum256(f.content)
		listing = fmt.Appendf(listing, "%s,sha256=%s,%d\n", f.name, base64.RawURLEncoding.EncodeToString(hash[:]), len(f.content))
	}
	content, err = zipFile("", append(files, file{name: info + "/RECORD", content: fmt.Appendf(listing, "%s/RECORD,,\n", info)}))
	return stem + "-py3-none-" + strings.Join(b.wheelTags, ".") + ".whl", content, err
}
