# Compares a trace's instructions.csv (the first file) with Nsight Compute's source page as CSV (the
# second). Each kernel was launched once, and both have the kernels in the order of their launches.

function hexadecimal(text, value, i) {
    for (i = 3; i <= length(text); i++)
        value = 16 * value + index("0123456789abcdef", substr(text, i, 1)) - 1
    return value
}

NR == FNR {
    split($0, cell, ",")
    if (FNR > 1) {
        traced[cell[2], cell[3]] = cell[8]
        modelled += cell[8] != ""
    }
    next
}

{ columns = split(substr($0, 2, length($0) - 2), cell, /","/) }

cell[1] == "Kernel Name" {
    # Nsight may print a kernel more than once.
    repeated = cell[2] in seen
    if (!repeated) kernel = seen[cell[2]] = kernels++
    start = ""
}

cell[1] == "Address" {
    for (i = 1; i <= columns; i++)
        if (cell[i] == "L1 Wavefronts Shared" || cell[i] == "memory_l1_wavefronts_shared") counted = i
}

cell[1] ~ /^0x/ && !repeated {
    if (start == "") start = hexadecimal(cell[1])
    key = kernel SUBSEP (hexadecimal(cell[1]) - start)
    wavefronts = counted ? cell[counted] : 0
    gsub(/,/, "", wavefronts)
    if (key in traced && traced[key] != "") {
        if (traced[key] + 0 == wavefronts + 0) equal++
        else print "kernel " kernel ":" cell[2] ": traced " traced[key] ", Nsight " wavefronts
    } else if (!(key in traced) && wavefronts + 0 && cell[2] ~ / (LDS|STS|ATOMS|LDGSTS)/) {
        print "kernel " kernel ":" cell[2] ": not traced, Nsight " wavefronts
        missing++
    }
}

END {
    print equal + 0 " of " modelled + missing " instructions equal Nsight Compute's, in " kernels " kernels"
    exit !(modelled && equal == modelled && !missing)
}
