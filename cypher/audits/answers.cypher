// An audit's answers, in the order in which they were given.
MATCH (answer:GraphvalAnswer {audit: $id})
WHERE $first IS NULL OR answer.number >= $first
RETURN properties(answer) AS answer
ORDER BY answer.number
