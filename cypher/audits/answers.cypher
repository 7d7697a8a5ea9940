// An audit's answers, in the order in which they were given.
MATCH (answer:GraphvalAnswer {audit: $id})
RETURN properties(answer) AS answer
ORDER BY answer.number
